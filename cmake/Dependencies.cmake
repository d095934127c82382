# The system's libraries, each as the target PkgConfig::NAME.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

foreach(library IN ITEMS UTF8PROC:libutf8proc JANSSON:jansson ENET:libenet>=1.3.17 SODIUM:libsodium ZSTD:libzstd
        XXHASH:libxxhash YAML:yaml-0.1 ASSIMP:assimp MICROHTTPD:libmicrohttpd CURL:libcurl SYSTEMD:libsystemd)
    string(REGEX MATCH "(.*):(.*)" match ${library})
    pkg_check_modules(${CMAKE_MATCH_1} REQUIRED IMPORTED_TARGET ${CMAKE_MATCH_2})
endforeach()

pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)
# Debian 13's msgpack-c.pc gives a relative include directory, which CMake refuses.
list(FILTER MSGPACK_INCLUDE_DIRS INCLUDE REGEX "^/")
set_property(TARGET PkgConfig::MSGPACK PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${MSGPACK_INCLUDE_DIRS})

if(TIDEWIRE_VIEWER)
    pkg_check_modules(SDL IMPORTED_TARGET sdl2)
    pkg_check_modules(CGLM IMPORTED_TARGET cglm)
    pkg_check_modules(STB IMPORTED_TARGET stb)
    pkg_check_modules(FONTCONFIG IMPORTED_TARGET fontconfig)
    find_program(GLAD glad)
    if(NOT (SDL_FOUND AND CGLM_FOUND AND STB_FOUND AND FONTCONFIG_FOUND AND GLAD))
        set(severity WARNING)
        if(TIDEWIRE_TESTS)
            set(severity FATAL_ERROR)
        endif()
        message(${severity} "The viewer needs SDL2, cglm, stb, fontconfig and glad, and is not built. "
            "For a server alone, pass -DTIDEWIRE_VIEWER=OFF.")
        set(TIDEWIRE_VIEWER OFF)
    endif()
endif()
