add_executable(sqlbridge-readings readings.c)
target_link_libraries(sqlbridge-readings PRIVATE sb_brain)
target_include_directories(sqlbridge-readings PRIVATE ${PROJECT_SOURCE_DIR}/src)
