pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
sb_layer(brain sb_db sb_store sb_sql PkgConfig::SQLITE m)
