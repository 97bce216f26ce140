pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
sb_layer(store sb_json PkgConfig::SQLITE)

# schema/N/ takes the store from version N - 1 to N. A released folder never changes.
file(GLOB version_1 CONFIGURE_DEPENDS schema/1/*.sql)
sb_embed(sb_store sb_store_schema_1 ${version_1})
