tw_unit_tests(USES tw_assets tw_games tw_match SUPPORT ../match/match_fixture.c)

# The example is built as the built-in games are: with only the game API on its include path.
add_library(example_race STATIC EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/race/race.c)
target_link_libraries(example_race PRIVATE tw_match_api)
if(TARGET games_test_example)
    target_link_libraries(games_test_example PRIVATE example_race)
endif()

if(NOT TIDEWIRE_SANITIZE)
    set(compile ${CMAKE_C_COMPILER} -fsyntax-only "-I$<JOIN:$<TARGET_PROPERTY:tw_games,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>")
    set(header ${PROJECT_SOURCE_DIR}/server/match/include/tidewire_game.h)
    add_test(NAME games/api_is_c11_beside_the_client_api COMMAND_EXPAND_LISTS COMMAND ${compile} -std=c11 -pedantic-errors
        -include ${PROJECT_SOURCE_DIR}/client/library/include/tidewire.h -x c ${header})
    # games/game.h is the header of a game that was written for release 0.1.
    foreach(forbidden games/game core/math match/state world/world)
        get_filename_component(name ${forbidden} NAME)
        add_test(NAME games/cannot_include_${name} COMMAND_EXPAND_LISTS COMMAND ${compile} -include ${forbidden}.h -x c ${header})
        set_tests_properties(games/cannot_include_${name} PROPERTIES
            PASS_REGULAR_EXPRESSION "${forbidden}\\.h.*(No such file|not found)")
    endforeach()
endif()
