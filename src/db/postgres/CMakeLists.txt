# Pipeline mode came with libpq 14.
pkg_check_modules(PQ IMPORTED_TARGET libpq>=14)
if(PQ_FOUND)
  sb_driver(postgres PkgConfig::PQ)
endif()
