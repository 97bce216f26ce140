sb_layer(advisor sb_store sb_db sb_sql sb_json pg_query::pg_query m)
file(GLOB nested CONFIGURE_DEPENDS */*.c)
target_sources(sb_advisor PRIVATE ${nested})
target_include_directories(sb_advisor PRIVATE .)
