cmake_minimum_required(VERSION 3.18)
project(sqlbridge VERSION 0.1.0 LANGUAGES C)

option(SQLBRIDGE_SERVER "Build sqlbridge-server as well as the shim" ON)
option(SQLBRIDGE_TESTS "Build the unit tests" OFF)
option(SQLBRIDGE_WERROR "Treat warnings as errors" OFF)
set(SQLBRIDGE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE SB_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wvla -Wno-missing-field-initializers)
if(SQLBRIDGE_WERROR)
  add_compile_options(-Werror)
endif()
if(SQLBRIDGE_SANITIZE)
  add_compile_options(-fsanitize=${SQLBRIDGE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SQLBRIDGE_SANITIZE})
endif()

include(GNUInstallDirs)
include(src/layers.cmake)
find_package(PkgConfig REQUIRED)

set(layers base json sql tools mcp client cli)
if(SQLBRIDGE_SERVER)
  list(APPEND layers db store brain advisor server)
endif()
foreach(layer IN LISTS layers)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

if(SQLBRIDGE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()

include(src/packaging.cmake OPTIONAL)
