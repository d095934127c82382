tw_add_module(physics EXPORTS tw_collision tw_water)
