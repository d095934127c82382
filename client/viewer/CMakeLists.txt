tw_add_module(viewer EXPORTS tw_client_cli tw_render PkgConfig::SDL
    USES PkgConfig::CGLM PkgConfig::FONTCONFIG PkgConfig::STB EXCEPT main.c)

add_executable(tidewire_viewer main.c)
set_target_properties(tidewire_viewer PROPERTIES OUTPUT_NAME tidewire)
target_link_libraries(tidewire_viewer PRIVATE tw_viewer)
