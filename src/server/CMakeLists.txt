pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
pkg_check_modules(LIBCRYPTO REQUIRED IMPORTED_TARGET GLOBAL libcrypto)

sb_layer(server sb_program sb_mcp sb_brain sb_advisor sb_store sb_db
         PkgConfig::MICROHTTPD PkgConfig::YAML PkgConfig::LIBCRYPTO)
file(GLOB parts CONFIGURE_DEPENDS routes/*.c mcp/*.c)
target_sources(sb_server PRIVATE ${parts})

add_executable(sqlbridge-server main.c)
target_link_libraries(sqlbridge-server PRIVATE sb_server)
