tw_add_module(recording EXPORTS tw_platform tw_protocol USES PkgConfig::XXHASH PkgConfig::ZSTD)
