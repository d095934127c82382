# The tests link a plain C client against the installed library, which a sanitized library does not allow.
if(NOT TIDEWIRE_SANITIZE)
    add_test(NAME compatibility/test_release_0_1
        COMMAND ${PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_release_0_1.py)
    set_tests_properties(compatibility/test_release_0_1 PROPERTIES LABELS e2e TIMEOUT 600 ENVIRONMENT
        "TW_TEST_BUILD=${CMAKE_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e;PYTHONDONTWRITEBYTECODE=1")
endif()
