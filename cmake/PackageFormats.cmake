# CPack reads this once for each format. The tarballs share one top directory, so they unpack into one tree.
if(CPACK_GENERATOR STREQUAL "TGZ")
    set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
endif()
