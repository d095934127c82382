tw_unit_tests(USES tw_platform THREADED test_platform)
