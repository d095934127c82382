tw_add_module(collision)
