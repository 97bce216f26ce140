pkg_check_modules(DB_SQLITE IMPORTED_TARGET sqlite3>=3.31)
if(DB_SQLITE_FOUND)
  sb_driver(sqlite PkgConfig::DB_SQLITE)
endif()
