tw_unit_tests(USES tw_water THREADED test_ripples)
