tw_add_module(scene EXPORTS tw_physics)
