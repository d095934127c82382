tw_add_module(match EXPORTS tw_protocol tw_world)
