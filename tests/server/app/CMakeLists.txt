tw_unit_tests(USES tw_app tw_cli)
