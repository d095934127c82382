tw_unit_tests(USES tw_assets tw_games tw_match tw_physics tw_scene tw_world SUPPORT scene_fixture.c models.c)
