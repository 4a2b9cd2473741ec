# libFuzzer targets. testsuite/long/suites/fuzz builds them, with Clang, and runs them.
add_executable(fuzz_recording recording.c checked_pool.c)
target_link_libraries(fuzz_recording PRIVATE profplug_tool_parts)
target_link_options(fuzz_recording PRIVATE -fsanitize=fuzzer
                    LINKER:--wrap=recording_open,--wrap=exit)

set(base ${PROJECT_SOURCE_DIR}/runtime/base)
add_executable(fuzz_words words.c ${base}/options.c ${base}/quantity.c ${base}/text.c)
target_include_directories(fuzz_words PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(fuzz_words PRIVATE profplug_common)
target_link_options(fuzz_words PRIVATE -fsanitize=fuzzer)
