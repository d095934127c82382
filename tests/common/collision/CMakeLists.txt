tw_unit_tests(USES tw_collision)
