# What is installed, and CPack's three packages: server, viewer and library. The library's rules are in its directory.

# A program, with the manual page and completion that it prints from its own tables of flags.
function(tw_install_program target name component)
    if(NOT TARGET ${target})
        return()
    endif()
    install(TARGETS ${target} RUNTIME COMPONENT ${component})
    if(CMAKE_CROSSCOMPILING OR TIDEWIRE_SANITIZE)
        return()
    endif()
    set(manual ${CMAKE_BINARY_DIR}/manuals/${name}.6)
    set(completion ${CMAKE_BINARY_DIR}/manuals/${name})
    add_custom_command(OUTPUT ${manual} ${manual}.gz ${completion}
        COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_BINARY_DIR}/manuals
        COMMAND ${target} --print-manual > ${manual}
        COMMAND gzip -9n < ${manual} > ${manual}.gz
        COMMAND ${target} --print-completion > ${completion}
        DEPENDS ${target}
        COMMENT "Writing the manual of ${name}"
        VERBATIM)
    add_custom_target(${name}-manual ALL DEPENDS ${manual}.gz ${completion})
    install(FILES ${manual}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man6 COMPONENT ${component})
    install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT ${component})
endfunction()

tw_install_program(tidewire-server tidewire-server server)
tw_install_program(tidewire-bots tidewire-bots server)
tw_install_program(tidewire_viewer tidewire viewer)

install(FILES server/deploy/tidewire.service DESTINATION lib/systemd/system COMPONENT server)
install(DIRECTORY server/deploy/monitoring server/deploy/kubernetes
    DESTINATION ${CMAKE_INSTALL_DATADIR}/tidewire COMPONENT server)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT server)
set(CPACK_COMPONENTS_ALL server library)
if(TARGET tidewire_viewer)
    install(FILES client/viewer/tidewire.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT viewer)
    list(APPEND CPACK_COMPONENTS_ALL viewer)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "Tidewire" CACHE STRING "The maintainer that the .deb packages name")
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME tidewire-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageFormats.cmake)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SERVER_PACKAGE_NAME tidewire-server)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The dedicated server, and bots to fill it or to test it under load.")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/server/deploy/debian/)
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_VIEWER_PACKAGE_NAME tidewire)
set(CPACK_DEBIAN_VIEWER_DESCRIPTION "The viewer, to play, host and watch recordings. It needs OpenGL 4.3.")
# SDL loads the GL libraries at run time, so they cannot be found from the program.
set(CPACK_DEBIAN_VIEWER_PACKAGE_DEPENDS "tidewire-server (= ${PROJECT_VERSION}), fonts-dejavu-core, libgl1, libegl1")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libtidewire)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also runs ldconfig on installing
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The client library, with its header and the GLSL of the surface.")
include(CPack)
