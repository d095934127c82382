tw_add_module(platform USES m Threads::Threads)
