# Nothing of DuckDB's is needed to build: the worker loads its library when it starts.
sb_driver(duckdb)

file(GLOB worker_sources CONFIGURE_DEPENDS duckdb/worker/*.c)
add_executable(sqlbridge-duckdb ${worker_sources} duckdb/frames.c duckdb/version.c file.c number.c)
target_include_directories(sqlbridge-duckdb PRIVATE .)
target_link_libraries(sqlbridge-duckdb PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
if(SQLBRIDGE_SANITIZE)
  # The sanitizers' libraries cannot follow C++ that is loaded late, and bring a libstdc++ that may
  # be older than DuckDB's. Without them, undefined behaviour still ends the worker.
  file(GLOB layer_sources CONFIGURE_DEPENDS ../base/*.c ../json/*.c)
  target_sources(sqlbridge-duckdb PRIVATE ${layer_sources})
  target_include_directories(sqlbridge-duckdb PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(sqlbridge-duckdb PRIVATE -fno-sanitize=address,thread
                         -fsanitize-undefined-trap-on-error)
  target_link_options(sqlbridge-duckdb PRIVATE -fno-sanitize=all)
  target_link_libraries(sqlbridge-duckdb PRIVATE PkgConfig::UV m)
else()
  target_link_libraries(sqlbridge-duckdb PRIVATE sb_json sb_base)
endif()
add_dependencies(sb_db sqlbridge-duckdb)
install(TARGETS sqlbridge-duckdb COMPONENT server)
