function(ask_gcc variable)
  execute_process(COMMAND ${PROFPLUG_GCC} ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

ask_gcc(plugin_folder -print-file-name=plugin)
ask_gcc(target_objcopy -print-prog-name=objcopy)
if(NOT EXISTS ${plugin_folder}/include/gcc-plugin.h)
  ask_gcc(major -dumpversion)
  message(FATAL_ERROR "${PROFPLUG_GCC} has no plugin headers. On Debian or Ubuntu install "
                      "gcc-${major}-plugin-dev, on Fedora gcc-plugin-devel; or choose another GCC "
                      "with -DPROFPLUG_GCC=PATH.")
endif()

if(PROFPLUG_TARGET MATCHES "^x86_64")
  set(target_source target_x86_64.cc)
  set(bootstrap_flags -fcf-protection=branch)
else()
  set(target_source target_aarch64.cc)
  set(bootstrap_flags -mcmodel=tiny -mbranch-protection=bti)
endif()

set(bootstrap ${CMAKE_CURRENT_SOURCE_DIR}/bootstrap)
add_custom_command(
  OUTPUT bootstrap_bytes.inc
  COMMAND ${PROFPLUG_GCC} -std=c11 -Os -Wall -Wextra $<$<BOOL:${PROFPLUG_WERROR}>:-Werror> -fPIE
          -ffreestanding -mgeneral-regs-only -fno-stack-protector -fno-asynchronous-unwind-tables
          ${bootstrap_flags} -I${PROJECT_SOURCE_DIR}/include -nostdlib -static
          -Wl,--build-id=none -T ${bootstrap}/bootstrap.ld ${bootstrap}/bootstrap.c -o bootstrap.elf
  COMMAND ${target_objcopy} -O binary -j .text bootstrap.elf bootstrap.bin
  COMMAND ${CMAKE_COMMAND} -DINPUT=bootstrap.bin -DOUTPUT=bootstrap_bytes.inc
          -P ${bootstrap}/embed.cmake
  DEPENDS ${bootstrap}/bootstrap.c ${bootstrap}/bootstrap.ld
          ${PROJECT_SOURCE_DIR}/include/profplug/abi.h
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(profplug_plugin_objects OBJECT
  analysis_pass.cc arguments.cc assembly.cc call_sites.cc code_record.cc declared_functions.cc
  function_table.cc hooks.cc line_table.cc lock_names.cc lock_types.cc lock_variables.cc module.cc
  names.cc plugin.cc pointer_targets.cc probe_pass.cc rewrite_pass.cc tail_calls.cc track_file.cc
  track_pass.cc wrapped_calls.cc
  ${target_source} bootstrap_bytes.inc)
target_link_libraries(profplug_plugin_objects PRIVATE profplug_common)
target_include_directories(profplug_plugin_objects SYSTEM PRIVATE ${plugin_folder}/include)
target_include_directories(profplug_plugin_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(profplug_plugin_objects PRIVATE -fno-rtti -fno-exceptions)
set_target_properties(profplug_plugin_objects PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_STANDARD 17)
# Reading GCC's headers takes far longer than compiling a file here, so all are compiled as one.
set_target_properties(profplug_plugin_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(wrapped_calls.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(profplug_plugin MODULE $<TARGET_OBJECTS:profplug_plugin_objects>)
set_target_properties(profplug_plugin PROPERTIES PREFIX "" OUTPUT_NAME profplug LINKER_LANGUAGE CXX)
# Another GCC lacks some of this one's symbols. Weak references let the plugin load there all the
# same, and say which GCC it was built for.
target_link_options(profplug_plugin PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:--as-needed")
add_custom_command(TARGET profplug_plugin PRE_LINK
  COMMAND ${CMAKE_COMMAND} -DOBJCOPY=${CMAKE_OBJCOPY}
          "-DOBJECTS=$<TARGET_OBJECTS:profplug_plugin_objects>"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/weaken.cmake VERBATIM)
install(TARGETS profplug_plugin LIBRARY DESTINATION lib)
