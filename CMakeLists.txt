if(CMAKE_VERSION VERSION_LESS 4.4)
    message(FATAL_ERROR " Tidewire needs CMake 4.4 or later, and this is ${CMAKE_VERSION}: install it from cmake.org.")
endif()
cmake_minimum_required(VERSION 4.4)
project(tidewire VERSION 0.1.0 DESCRIPTION "Multiplayer water" LANGUAGES C)

option(TIDEWIRE_VIEWER "Build the viewer, which needs SDL2 and OpenGL" ON)
option(TIDEWIRE_TESTS "Build the tests and benchmarks" OFF)
option(TIDEWIRE_PEERS "Build the benchmarks' peers too: Bullet, and Jolt if it is found" OFF)
option(TIDEWIRE_WERROR "Treat warnings as errors" OFF)
option(TIDEWIRE_ASSERTIONS "Check preconditions with TW_ASSERT" OFF)
set(TIDEWIRE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Flags.cmake)
include(cmake/Modules.cmake)
include(cmake/Embed.cmake)
include(cmake/Dependencies.cmake)

set(modules
    common/platform common/core common/collision common/water common/physics common/scene common/protocol
    common/recording common/net common/cli
    server/assets server/world server/match server/games server/replication server/library server/app
    client/library client/cli client/bots)
if(TIDEWIRE_VIEWER)
    list(APPEND modules client/render client/viewer)
endif()
foreach(module IN LISTS modules)
    add_subdirectory(${module})
endforeach()

if(TIDEWIRE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

include(cmake/Packages.cmake)
