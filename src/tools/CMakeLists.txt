pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET GLOBAL libcjson)
sb_layer(tools sb_sql sb_json sb_base PkgConfig::CJSON m)
file(GLOB parts CONFIGURE_DEPENDS entries/*.c views/*.c)
target_sources(sb_tools PRIVATE ${parts})
