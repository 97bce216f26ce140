pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET GLOBAL libcjson)
sb_layer(tools sb_sql sb_json sb_base PkgConfig::CJSON)
