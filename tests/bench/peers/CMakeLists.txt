# Each engine runs workload.h, built for this machine's CPU. Tidewire is built as it ships.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set_property(DIRECTORY PROPERTY COMPILE_OPTIONS -O3 -Wall -Wextra)

# The peers' water query. Only with -ffast-math does the compiler call glibc's vector sinf and cosf.
file(CONFIGURE OUTPUT water.cpp CONTENT "#define WORKLOAD_WATER\n#include \"workload.h\"\n")
add_library(peer_water STATIC ${CMAKE_CURRENT_BINARY_DIR}/water.cpp)
target_include_directories(peer_water PUBLIC .)
target_compile_options(peer_water PRIVATE -march=native -ffast-math)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(peer_water PRIVATE -mprefer-vector-width=512)
    target_link_libraries(peer_water PUBLIC mvec)
endif()

add_executable(peer_tidewire tidewire.cpp)
target_link_libraries(peer_tidewire PRIVATE peer_water bench_crates)

pkg_check_modules(BULLET REQUIRED IMPORTED_TARGET bullet)
add_executable(peer_bullet bullet.cpp)
target_compile_options(peer_bullet PRIVATE -march=native)
target_link_libraries(peer_bullet PRIVATE peer_water PkgConfig::BULLET)

# Jolt's own CMake package would describe its Release build. These match the Distribution build on conda-forge.
find_library(JOLT_LIBRARY Jolt HINTS ${CMAKE_BINARY_DIR}/jolt/lib)
find_path(JOLT_HEADERS Jolt/Jolt.h HINTS ${CMAKE_BINARY_DIR}/jolt/include)
if(JOLT_LIBRARY AND JOLT_HEADERS AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(features SHARED_LIBRARY CROSS_PLATFORM_DETERMINISTIC OBJECT_STREAM
        USE_AVX2 USE_AVX USE_SSE4_1 USE_SSE4_2 USE_LZCNT USE_TZCNT USE_F16C)
    list(TRANSFORM features PREPEND JPH_)
    add_executable(peer_jolt jolt.cpp)
    target_compile_definitions(peer_jolt PRIVATE ${features})
    target_compile_options(peer_jolt PRIVATE -mavx2 -mbmi -mpopcnt -mlzcnt -mf16c)
    target_include_directories(peer_jolt SYSTEM PRIVATE ${JOLT_HEADERS})
    target_link_libraries(peer_jolt PRIVATE peer_water ${JOLT_LIBRARY} Threads::Threads)
endif()

add_test(NAME bench/peers COMMAND ${PROJECT_SOURCE_DIR}/tests/bench/run --build ${CMAKE_BINARY_DIR} --brief peers)
