tw_unit_tests(USES tw_assets tw_client_api tw_games tw_match tw_net tw_replication tw_server tw_world SUPPORT server_fixture.c THREADED test_threads)
