tw_unit_tests(USES tw_assets tw_physics tw_world SUPPORT fixture.c THREADED test_crowds)
