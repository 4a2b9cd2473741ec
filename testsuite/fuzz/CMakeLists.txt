# libFuzzer targets. testsuite/long/suites/fuzz builds them, with Clang, and runs them.
foreach(name recording suppressions)
  add_executable(fuzz_${name} ${name}.c checked_pool.c command.c)
  target_link_libraries(fuzz_${name} PRIVATE profplug_tool_parts)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--wrap=exit)
endforeach()
target_link_options(fuzz_recording PRIVATE LINKER:--wrap=recording_open)

# Further arguments are the runtime's files that it needs.
function(add_runtime_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
  add_executable(fuzz_${name} ${name}.c ${ARGN})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=undefined -fno-sanitize-recover=all)
  target_link_libraries(fuzz_${name} PRIVATE profplug_common)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer,undefined)
endfunction()

add_runtime_fuzzer(words base/glob.c base/options.c base/quantity.c base/text.c)
add_runtime_fuzzer(eh_frame base/text.c
  unwind/eh_frame.c unwind/expression.c unwind/instructions.c unwind/step.c)
