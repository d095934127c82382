tw_add_module(app EXPORTS tw_cli tw_server USES PkgConfig::CURL PkgConfig::MICROHTTPD PkgConfig::SYSTEMD EXCEPT main.c)

add_executable(tidewire-server main.c)
target_link_libraries(tidewire-server PRIVATE tw_app)
