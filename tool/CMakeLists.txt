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
add_library(profplug_tool_parts STATIC
  base/child.c
  base/json.c
  base/list.c
  base/map.c
  base/message.c
  base/pool.c
  base/text.c
  base/units.c

  symbols/core_file.c
  symbols/debuginfod.c
  symbols/dies.c
  symbols/files.c
  symbols/frames.c
  symbols/memory.c
  symbols/outside.c
  symbols/ranges.c
  symbols/source_files.c
  symbols/symbol_table.c
  symbols/symbols.c
  symbols/units.c
  symbols/variables.c

  reader/blocked.c
  reader/clock.c
  reader/examined.c
  reader/format_1.c
  reader/format_2.c
  reader/kernel_descriptors.c
  reader/layouts.c
  reader/locate.c
  reader/mailbox.c
  reader/mappings.c
  reader/recording.c
  reader/records.c
  reader/resident.c
  reader/snapshot.c
  reader/stand_in.c
  reader/stored_names.c
  reader/tasks.c
  reader/trace.c
  reader/writer.c

  model/blind_spots.c model/foreign_code.c
  model/libc_waits.c
  model/lock_wrappers.c
  model/locks.c
  model/merge_counters.c
  model/merge_descriptors.c
  model/merge_live_waits.c
  model/merge_locks.c
  model/merge_memory.c
  model/merge_problems.c
  model/merge_resources.c
  model/merge_slow_calls.c
  model/merge_threads.c
  model/merge_waits.c
  model/merge_wall.c
  model/model.c
  model/paths.c
  model/process.c
  model/resolve_frames.c
  model/resolve_locks.c
  model/resolve_paths.c
  model/selection.c
  model/shared_locks.c
  model/stale_close.c model/store_names.c

  analysis/contention.c
  analysis/counters.c
  analysis/deadlocks.c
  analysis/findings.c
  analysis/flame.c
  analysis/fleet.c
  analysis/functions.c
  analysis/gaps.c
  analysis/growth.c
  analysis/hangs.c
  analysis/heap.c
  analysis/leaks.c
  analysis/listings.c
  analysis/lock_orders.c
  analysis/memory_findings.c
  analysis/naming.c
  analysis/places.c
  analysis/resident.c
  analysis/suppressions.c
  analysis/trend.c analysis/unjoined.c
  analysis/waiting.c

  timeline/breakdown.c
  timeline/decode.c
  timeline/event.c
  timeline/nesting.c
  timeline/play.c
  timeline/slowest.c
  timeline/stalls.c
  timeline/timeline.c

  view/check_results.c view/descriptors.c
  view/diff.c
  view/event_summary.c
  view/events.c
  view/json_diff.c
  view/json_events.c
  view/json_locks.c
  view/json_memory.c
  view/json_parts.c
  view/json_report.c
  view/json_slowest.c
  view/json_stacks.c
  view/json_waiting.c
  view/locks.c
  view/memory.c
  view/overview.c
  view/processes.c
  view/profiles.c
  view/sarif.c view/screen.c
  view/slow_calls.c
  view/slowest.c
  view/source.c
  view/stacks.c
  view/table.c
  view/terminal.c
  view/top.c
  view/top_sections.c
  view/time_table.c
  view/waiting.c

  export/chrome.c
  export/chrome_descriptors.c
  export/columns.c
  export/folded.c
  export/html.c
  export/html/page.S
  export/html_descriptors.c
  export/html_diff.c
  export/html_memory.c
  export/html_parts.c
  export/html_processes.c
  export/html_profile.c
  export/html_sources.c
  export/html_waits.c
  export/igprof.c
  export/pprof.c
  export/prometheus.c
  pprof.pb-c.c

  attach/borrow.c
  attach/image.c
  attach/load.c

  command/attach.c
  command/check.c
  command/ctl.c
  command/diff.c
  command/events.c
  command/executable.c
  command/export.c
  command/flags.c
  command/inputs.c
  command/installation.c
  command/names.c
  command/output.c
  command/preload.c
  command/report.c
  command/run.c
  command/slowest.c
  command/stacks.c
  command/top.c
  command/values.c
)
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
