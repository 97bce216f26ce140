# Debian's libpg_query has no pkg-config file.
find_path(PG_QUERY_INCLUDE_DIR pg_query.h REQUIRED)
find_library(PG_QUERY_LIBRARY pg_query REQUIRED)

sb_layer(advisor sb_store sb_db sb_sql sb_json ${PG_QUERY_LIBRARY} m)
file(GLOB nested CONFIGURE_DEPENDS */*.c)
target_sources(sb_advisor PRIVATE ${nested})
target_include_directories(sb_advisor PRIVATE . ${PG_QUERY_INCLUDE_DIR})
