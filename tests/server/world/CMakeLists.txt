tw_unit_tests(USES tw_assets tw_physics tw_world THREADED test_schools test_state)
