pkg_check_modules(MARIADB IMPORTED_TARGET GLOBAL libmariadb>=3.1)
if(MARIADB_FOUND)
  sb_driver(mysql PkgConfig::MARIADB)
endif()
