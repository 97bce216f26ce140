add_subdirectory(program)

pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
sb_layer(cli sb_program sb_client PkgConfig::CJSON)
file(GLOB setup CONFIGURE_DEPENDS setup/*.c)
target_sources(sb_cli PRIVATE ${setup})

add_executable(sqlbridge main.c)
target_link_libraries(sqlbridge PRIVATE sb_cli)
