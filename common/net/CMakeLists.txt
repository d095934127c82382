tw_add_module(net EXPORTS tw_platform USES PkgConfig::ENET PkgConfig::SODIUM)
