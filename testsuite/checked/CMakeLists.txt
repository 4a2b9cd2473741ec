# The runtime again, with a capture that compares every path with libgcc's unwinder.
set(capture ${PROJECT_SOURCE_DIR}/runtime/paths/capture.c)
add_library(profplug_checked_runtime SHARED check_path.c ${capture})
set_source_files_properties(${capture} PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only)
target_compile_definitions(profplug_checked_runtime PRIVATE PROFPLUG_CHECKED)
target_link_libraries(profplug_checked_runtime PRIVATE profplug_shared_objects gcc_s)
set_target_properties(profplug_checked_runtime PROPERTIES OUTPUT_NAME profplug-checked
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testsuite)
