pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv)
sb_layer(base PkgConfig::UV m)
