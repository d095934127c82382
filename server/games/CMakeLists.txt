# The games include only <tidewire_game.h>. tw_add_module would also give them core, so this target is declared here.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tw_games STATIC ${sources})
target_link_libraries(tw_games PRIVATE tw_match_api)

set(include_directory ${CMAKE_BINARY_DIR}/modules/games)
file(MAKE_DIRECTORY ${include_directory})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_directory}/games SYMBOLIC)
target_include_directories(tw_games PUBLIC ${include_directory})
set_property(GLOBAL APPEND PROPERTY TW_MODULES tw_games)
