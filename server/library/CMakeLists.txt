tw_add_module(server EXPORTS tw_assets tw_games tw_match tw_net tw_protocol tw_recording tw_replication tw_world)
