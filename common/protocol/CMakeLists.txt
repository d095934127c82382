tw_add_module(protocol EXPORTS tw_scene USES PkgConfig::MSGPACK)
