tw_add_module(bots EXPORTS tw_client_cli EXCEPT main.c)
tw_embed(tw_bots tw_report_templates ${CMAKE_CURRENT_SOURCE_DIR}/report.html)

add_executable(tidewire-bots main.c)
target_link_libraries(tidewire-bots PRIVATE tw_bots)
