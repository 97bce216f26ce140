# sb_layer(NAME USES...) makes the library sb_NAME from the C files of the current folder, less
# main.c, and links it to the layers and packages that it uses.
function(sb_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(sb_${name} STATIC ${sources})
  target_include_directories(sb_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(sb_${name} PUBLIC ${ARGN})
endfunction()
