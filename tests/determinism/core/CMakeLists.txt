# The simulation alone, which needs no library, for a cross compiler.
cmake_minimum_required(VERSION 4.4)
project(tidewire_core VERSION 0 LANGUAGES C)
set(CMAKE_BUILD_TYPE Release)
get_filename_component(root ${PROJECT_SOURCE_DIR}/../../.. ABSOLUTE)
include(${root}/cmake/Flags.cmake)
include(${root}/cmake/Modules.cmake)
find_package(Threads REQUIRED)

# Only core/text.c calls utf8proc, and the simulation does not link it.
add_library(PkgConfig::UTF8PROC INTERFACE IMPORTED)
foreach(module common/platform common/core common/collision common/water common/physics common/scene server/world)
    add_subdirectory(${root}/${module} ${module})
endforeach()

add_executable(golden_world ../golden_world.c)
target_link_libraries(golden_world PRIVATE tw_world -static)
