pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
sb_layer(store sb_json PkgConfig::SQLITE)
