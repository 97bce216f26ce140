# LAYER_TOPIC.c is one cmocka program, linked to that layer and those that it uses.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB sources CONFIGURE_DEPENDS *_*.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  string(REGEX REPLACE "_.*" "" layer ${name})
  if(TARGET sb_${layer})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE sb_${layer} sb_json PkgConfig::CMOCKA)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  endif()
endforeach()

# Other people's parsers, to hold ours against.
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
target_link_libraries(json_strict PRIVATE PkgConfig::JANSSON)
target_link_libraries(sql_differential PRIVATE pg_query::pg_query)
