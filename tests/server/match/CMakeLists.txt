tw_unit_tests(USES tw_assets tw_games tw_match SUPPORT match_fixture.c THREADED test_match)
