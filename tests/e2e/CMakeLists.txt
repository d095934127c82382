# A sanitized build runs only the end-to-end tests that are marked for it, to keep the whole run short.
if(TIDEWIRE_SANITIZE STREQUAL "thread")
    set(selection -m threads)
elseif(TIDEWIRE_SANITIZE)
    set(selection -m sanitize)
endif()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME e2e/${name} COMMAND ${PYTEST} -q -p no:cacheprovider ${selection} ${script})
    set_tests_properties(e2e/${name} PROPERTIES LABELS e2e TIMEOUT 600 SKIP_RETURN_CODE 5
        ENVIRONMENT "TW_TEST_BUILD=${CMAKE_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()
