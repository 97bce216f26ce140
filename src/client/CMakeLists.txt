pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.80)
sb_layer(client sb_mcp PkgConfig::CURL $<$<PLATFORM_ID:Windows>:ntdll>)
