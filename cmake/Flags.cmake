if(NOT (CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
   AND NOT (CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
    # A leading space stops CMake from wrapping the line.
    message(FATAL_ERROR " Tidewire needs GCC 16 or clang 22 for C23, and ${CMAKE_C_COMPILER} is "
        "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}: install one and name it in CC.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE TW_VERSION="${PROJECT_VERSION}")

# A fused multiply-add rounds once instead of twice, so allowing it would make results depend on the CPU.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wconversion;-Wshadow;-Wstrict-prototypes>")
if(TIDEWIRE_WERROR)
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-Werror>)
endif()
if(TIDEWIRE_ASSERTIONS)
    add_compile_definitions(TW_ENABLE_ASSERTIONS)
endif()

if(TIDEWIRE_SANITIZE)
    add_compile_options(-O1 -gline-tables-only -fsanitize=${TIDEWIRE_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${TIDEWIRE_SANITIZE})
endif()
