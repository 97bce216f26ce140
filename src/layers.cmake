# sb_layer(NAME USES...) makes the library sb_NAME from the C files of the current folder, less
# main.c, and links it to the layers and packages that it uses.
function(sb_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(sb_${name} STATIC ${sources})
  target_include_directories(sb_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(sb_${name} PUBLIC ${ARGN})
endfunction()

# sb_embed(TARGET SYMBOL FILES...) gives TARGET the files, joined, as `const char SYMBOL[]`.
function(sb_embed target symbol)
  set(bytes "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} hex HEX)
    string(APPEND bytes ${hex})
  endforeach()
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "const char @symbol@[] = {@bytes@0};\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PRIVATE ${source})
endfunction()
