tw_add_module(assets EXPORTS tw_scene USES tw_platform PkgConfig::ASSIMP PkgConfig::JANSSON PkgConfig::YAML)

file(GLOB scenes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/server/scenes/*.yaml)
tw_embed(tw_assets tw_built_in_scenes ${scenes})
