tw_unit_tests(USES tw_assets tw_client_api tw_games tw_recording tw_server SUPPORT ../../server/assets/scene_fixture.c)
