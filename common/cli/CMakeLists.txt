tw_add_module(cli EXPORTS tw_platform PkgConfig::JANSSON)
