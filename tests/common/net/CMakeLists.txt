tw_unit_tests(USES tw_net PkgConfig::ENET PkgConfig::SODIUM SUPPORT network_fixture.c)

add_executable(pipe_client pipe_client.c)
target_link_libraries(pipe_client PRIVATE tw_net tw_cli PkgConfig::SODIUM)

if(NOT TIDEWIRE_SANITIZE)
    add_library(stepped_clock MODULE stepped_clock.c)
    set_target_properties(stepped_clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()
