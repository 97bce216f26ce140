find_package(Threads REQUIRED)
pkg_check_modules(DB_CRYPTO REQUIRED IMPORTED_TARGET libcrypto)
sb_layer(db sb_sql sb_json sb_base Threads::Threads PkgConfig::DB_CRYPTO)
target_include_directories(sb_db PRIVATE .)

# sb_driver(NAME LIBRARIES...) builds the folder NAME into db/ and lists sb_NAME_driver.
function(sb_driver name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  target_sources(sb_db PRIVATE ${sources})
  target_link_libraries(sb_db PRIVATE ${ARGN})
  set_property(GLOBAL APPEND PROPERTY SB_DRIVERS ${name})
endfunction()

# Each folder is a driver. -DSQLBRIDGE_NAME=OFF leaves it out, as does the lack of its library.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/.*" "")
foreach(folder IN LISTS folders)
  string(TOUPPER SQLBRIDGE_${folder} wanted)
  option(${wanted} "Build the ${folder} driver if its library is found" ON)
  if(${wanted})
    include(${folder}/CMakeLists.txt)
  endif()
endforeach()

get_property(drivers GLOBAL PROPERTY SB_DRIVERS)
message(STATUS "Database drivers: ${drivers}")
list(TRANSFORM drivers REPLACE ".+" "DRIVER(\\0)")
list(JOIN drivers " " drivers)
set_property(SOURCE driver.c PROPERTY COMPILE_DEFINITIONS "SB_DRIVERS=${drivers}")
