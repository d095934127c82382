if(NOT TIDEWIRE_SANITIZE)
    find_program(PYTHON python3 REQUIRED)
    add_test(NAME architecture/layout COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_layout.py)
endif()
