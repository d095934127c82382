tw_unit_tests(USES tw_recording THREADED test_round_trip)
