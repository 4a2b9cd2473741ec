find_package(PkgConfig REQUIRED)
pkg_check_modules(TOOL_LIBRARIES IMPORTED_TARGET smartcols yajl libprotobuf-c zlib libdw libelf)
find_library(IBERTY_LIBRARY iberty)
find_program(PROTOC_C protoc-c)
if(NOT (TOOL_LIBRARIES_FOUND AND IBERTY_LIBRARY AND PROTOC_C))
  message(FATAL_ERROR "The profplug command needs libsmartcols, yajl, protobuf-c with protoc-c, zlib, "
                      "libdw, libelf and libiberty. scripts/build-packages.txt lists Debian's packages, "
                      "and scripts/demo installs them.")
endif()

add_custom_command(OUTPUT pprof.pb-c.c pprof.pb-c.h DEPENDS export/pprof.proto
                   COMMAND ${PROTOC_C} -I${CMAKE_CURRENT_SOURCE_DIR}/export --c_out=. pprof.proto)
file(GLOB html_page_parts export/html/*)
set_source_files_properties(export/html/page.S PROPERTIES OBJECT_DEPENDS "${html_page_parts}")

# All but main(), so that tests and fuzzers can link it.
file(GLOB tool_sources CONFIGURE_DEPENDS */*.c)
add_library(profplug_tool_parts STATIC ${tool_sources} export/html/page.S pprof.pb-c.c)
set_target_properties(profplug_tool_parts PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(profplug_tool_parts PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# A damaged recording may hold any number, so sums must be free to overflow.
target_compile_options(profplug_tool_parts PRIVATE -fwrapv)
target_compile_definitions(profplug_tool_parts PRIVATE HAVE_DECL_BASENAME=1)
target_link_libraries(profplug_tool_parts PUBLIC
                      profplug_common PkgConfig::TOOL_LIBRARIES ${IBERTY_LIBRARY} ${CMAKE_DL_LIBS} m)

add_executable(profplug_tool main.c)
set_target_properties(profplug_tool PROPERTIES OUTPUT_NAME profplug)
target_link_libraries(profplug_tool PRIVATE profplug_tool_parts)
install(TARGETS profplug_tool RUNTIME DESTINATION bin)
