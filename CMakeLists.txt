cmake_minimum_required(VERSION 4.4)
project(sqlbridge VERSION 0.1.0 LANGUAGES C)

# Clang is for fuzzing and the Windows build.
if(NOT (CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "sqlbridge needs GCC 16 or Clang 22, or later, and ${CMAKE_C_COMPILER} is "
                      "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. Set CC and use a new build folder.")
endif()

option(SQLBRIDGE_SERVER "Build sqlbridge-server as well as the shim" ON)
option(SQLBRIDGE_TESTS "Build the unit tests; needs the server" OFF)
option(SQLBRIDGE_FUZZ "Link the fuzz targets too; needs clang" OFF)
option(SQLBRIDGE_WERROR "Treat warnings as errors" OFF)
set(SQLBRIDGE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE SB_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${SQLBRIDGE_WERROR})
if(SQLBRIDGE_SANITIZE)
  add_compile_options(-fsanitize=${SQLBRIDGE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SQLBRIDGE_SANITIZE})
endif()
if(SQLBRIDGE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(GNUInstallDirs)
include(src/layers.cmake)
find_package(PkgConfig REQUIRED)

set(layers base json sql tools mcp client cli)
if(SQLBRIDGE_SERVER)
  list(APPEND layers db store brain advisor server)
  # Debian's libpg_query has no pkg-config file.
  find_path(PG_QUERY_INCLUDE_DIR pg_query.h REQUIRED)
  find_library(PG_QUERY_LIBRARY pg_query REQUIRED)
  add_library(pg_query::pg_query INTERFACE IMPORTED)
  target_include_directories(pg_query::pg_query INTERFACE ${PG_QUERY_INCLUDE_DIR})
  target_link_libraries(pg_query::pg_query INTERFACE ${PG_QUERY_LIBRARY})
endif()
foreach(layer IN LISTS layers)
  add_subdirectory(src/${layer})
endforeach()

if(SQLBRIDGE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
  add_subdirectory(tests/db)
  add_subdirectory(tests/brain)
endif()

include(src/packaging.cmake)
