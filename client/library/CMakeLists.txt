tw_add_module(client EXPORTS tw_net tw_platform tw_recording)

# The installed library. Everything is built with hidden visibility, so it exports only what tidewire.h declares.
add_library(tidewire_library SHARED $<TARGET_OBJECTS:tw_client>)
target_link_libraries(tidewire_library PRIVATE tw_client)
target_include_directories(tidewire_library INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(tidewire_library PROPERTIES OUTPUT_NAME tidewire EXPORT_NAME tidewire LINKER_LANGUAGE C
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
target_link_options(tidewire_library PRIVATE LINKER:--as-needed)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/Tidewire)
set(shader_directory ${CMAKE_INSTALL_DATADIR}/tidewire/glsl)
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
cmake_path(APPEND pkgconfig_libdir "\${prefix}" ${CMAKE_INSTALL_LIBDIR})
cmake_path(APPEND pkgconfig_includedir "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
cmake_path(APPEND pkgconfig_glsldir "\${prefix}" ${shader_directory})
configure_file(tidewire.pc.in tidewire.pc @ONLY)
include(CMakePackageConfigHelpers)
configure_package_config_file(TidewireConfig.cmake.in TidewireConfig.cmake
    INSTALL_DESTINATION ${package_directory} PATH_VARS shader_directory)
write_basic_package_version_file(TidewireConfigVersion.cmake COMPATIBILITY SameMinorVersion)
file(GLOB surface_shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/public/*)

install(TARGETS tidewire_library EXPORT TidewireTargets LIBRARY COMPONENT library NAMELINK_COMPONENT library)
install(EXPORT TidewireTargets NAMESPACE Tidewire:: DESTINATION ${package_directory} COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/TidewireConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/TidewireConfigVersion.cmake
    DESTINATION ${package_directory} COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tidewire.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
install(FILES include/tidewire.h TYPE INCLUDE COMPONENT library)
install(FILES ${surface_shaders} DESTINATION ${shader_directory} COMPONENT library)
install(DIRECTORY ../example DESTINATION ${CMAKE_INSTALL_DATADIR}/tidewire COMPONENT library)

# A test builds the example against an installed copy. This target is only so that it is linted with the rest.
add_library(tidewire_example OBJECT EXCLUDE_FROM_ALL ../example/swim.c)
target_link_libraries(tidewire_example PRIVATE tidewire_library)
