tw_add_module(core EXPORTS m USES tw_platform PkgConfig::UTF8PROC)
