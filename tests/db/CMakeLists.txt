add_executable(sqlbridge-probe probe.c)
target_link_libraries(sqlbridge-probe PRIVATE sb_db)
