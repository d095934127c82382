tw_unit_tests(USES tw_assets tw_bots tw_games tw_server SUPPORT bot_match_fixture.c)
