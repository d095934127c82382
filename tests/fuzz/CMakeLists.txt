# Each fuzz_NAME.c is a libFuzzer program with seeds in corpus/NAME. The tests give each a short seeded pass. For longer:
#   build-sanitize/tests/bin/fuzz_NAME -max_total_time=600 NEW_DIRECTORY tests/fuzz/corpus/NAME
if(NOT (CMAKE_C_COMPILER_ID MATCHES Clang AND TIDEWIRE_SANITIZE MATCHES address))
    return()
endif()

# Coverage guides the fuzzer, but would slow the simulation's tests, so only the modules that parse get it.
foreach(module net protocol recording assets replication server client bots)
    target_compile_options(tw_${module} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source IN LISTS sources)
    get_filename_component(program ${source} NAME_WE)
    string(REGEX REPLACE "^fuzz_" "" name ${program})
    add_executable(${program} ${source})
    target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_options(${program} PRIVATE -fsanitize=fuzzer)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${program} PRIVATE ${all_modules})

    # libFuzzer writes what it finds to its first directory, which must not be the source tree.
    set(found ${CMAKE_CURRENT_BINARY_DIR}/${name})
    file(MAKE_DIRECTORY ${found})
    file(GLOB seeds ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
    add_test(NAME fuzz/${name} COMMAND ${program} -seed=1 -runs=20000 -max_total_time=5 ${found} ${seeds})
    set_tests_properties(fuzz/${name} PROPERTIES LABELS fuzz TIMEOUT 300)
endforeach()
