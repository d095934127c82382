tw_add_module(water EXPORTS tw_collision)
