#include "support/support.h"

#define NO_TABLES "-fno-asynchronous-unwind-tables -fno-unwind-tables -fno-exceptions"

Test(module, unwind_tables_cannot_be_turned_off) {
    build_plain("program", "plugin/unwinds.c", "-rdynamic " NO_TABLES);
    expect_lacks(run_ok("./program"), "main");
    static const char *const flags[] = {"", "-g", "-O0", "$PLUGIN -flto -fplugin-arg-profplug-lto"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        build("program", "plugin/unwinds.c", formatted("-rdynamic " NO_TABLES " %s", flags[i]));
        expect_text(run_ok("./program"), "prints_callers has_own_options main ");
    }
}

#ifdef __x86_64__
Test(module, code_that_is_left_alone_is_compiled_as_before) {
    write_file("a.c", "int close(int);\nint a(int fd) { return close(fd); }\n");
    static const char *const targets[] = {"-mcmodel=kernel -fno-pie", "-m32", "-mx32", "-m16"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const char *compile = formatted("$CC -O2 " NO_TABLES " %s -S a.c -o -", targets[i]);
        expect_text(run_ok("%s $PLUGIN", compile), run_ok("%s", compile));
    }
}
#endif

Test(module, a_runtime_that_cannot_be_loaded_is_explained_in_one_line) {
    write_file("main.c", "#include <dlfcn.h>\nint main(void) { return dlerror() != 0; }\n");
    run_ok("cp $BUILD/lib/profplug.so . && $CC -fplugin=./profplug.so main.c -ldl -o program");
    write_file("libprofplug.so.0", "This is no library.\n");
    write_file("empty.c", "int nothing;\n");
    run_ok("$CC -shared empty.c -o empty.so");
    static const char *const faults[][2] = {
        {"", "file too short"},
        {"PROFPLUG_RUNTIME=\"$SCRATCH/two\nlines\"", "two lines: cannot open shared object file"},
        {"PROFPLUG_RUNTIME=$SCRATCH/empty.so", "undefined symbol: profplug_register"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct outcome outcome = run("PROFPLUG=on %s ./program", faults[i][0]);
        expect_number(outcome.status, 0);
        expect_contains(outcome.err, faults[i][1]);
        expect_number(occurrences(outcome.err, "\n"), 1);
    }
}
