tw_add_module(replication EXPORTS tw_protocol tw_world)
