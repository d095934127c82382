tw_add_module(world EXPORTS tw_scene)
