#include "support/support.h"

#define COMPILE "$CC -O2 -fchecking -I$PROGRAMS $PLUGIN "
#define SOURCE "$PROGRAMS/plugin/rewritten.c"
#define RAN_WELL ((struct outcome){0, "status 7, cleanups 1\n", ""})

Test(rewriting, the_assembly_and_the_dump_show_the_wrappers) {
    run_ok(COMPILE "-fdump-tree-all -S " SOURCE);
    const char *dump = run_ok("cat *.profplug_rewrite");
    const char *calls = run_ok("sed -nE 's/^\\s(call|bl)\\s+([a-z_0-9]+).*/<\\2>/p' rewritten.s");
    static const char *const rewritten[] = {"open",  "fcntl", "close",         "pthread_mutex_lock",
                                            "vfork", "_exit", "pthread_create"};
    for (size_t i = 0; i < COUNT_OF(rewritten); i++) {
        expect_contains(dump, formatted("__profplug_%s (", rewritten[i]));
        expect_contains(calls, formatted("<__profplug_%s>", rewritten[i]));
        expect_lacks(calls, formatted("<%s>", rewritten[i]));
    }
    static const char *const left[] = {"malloc", "free", "dup2", "connect", "waitpid"};
    for (size_t i = 0; i < COUNT_OF(left); i++)
        expect_contains(calls, formatted("<%s>", left[i]));
}

Test(rewriting, a_call_keeps_what_gcc_knows_of_its_callee) {
    const char *notes = "grep -oE 'REG_(SETJMP|NORETURN|EH_REGION -?[0-9]+)'";
    run_ok("$CC -O2 -fexceptions -I$PROGRAMS -fdump-rtl-expand=plain -S " SOURCE);
    run_ok(COMPILE "-fexceptions -fdump-rtl-expand=rewritten -S " SOURCE);
    expect_contains(read_file("plain"), "REG_SETJMP");
    expect_text(run_ok("%s rewritten", notes), run_ok("%s plain", notes));
}

Test(rewriting, with_no_runtime_the_real_functions_are_reached) {
    static const char *const flags[] = {
        "-O0",
        "-fPIC -fno-plt",
        "-fno-pie -no-pie -fno-plt",
        "-static",
        "-ffunction-sections -Wl,--gc-sections",
        "-flto -fplugin-arg-profplug-lto",
        "-flto=2 -flto-partition=max -fplugin-arg-profplug-lto",
        "--param=ggc-min-expand=0 --param=ggc-min-heapsize=0",
        "-fno-dwarf2-cfi-asm -O0",
#ifdef __x86_64__
        "-masm=intel -O0",
        "-masm=intel -fno-plt",
        "-mcmodel=large -fPIC",
        "-mcmodel=large -fno-pie -no-pie",
        "-fcf-protection",
        "-mindirect-branch=thunk -mfunction-return=thunk -fcf-protection=none -fno-plt",
#endif
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        expect_outcome(
            run(COMPILE "-pthread -fexceptions %s " SOURCE " -Wl,-u,dup2 -o program", flags[i]),
            SILENT_SUCCESS);
        expect_outcome(run("./program"), RAN_WELL);
        expect_contains(run_ok("nm program"), " __profplug_close\n");
    }
}

Test(rewriting, a_stub_is_weak_hidden_unwindable_and_shared) {
    write_file("a.c", "#include <unistd.h>\nint a(int fd) { return close(fd); }\n");
    run_ok(COMPILE "-fPIC -c a.c && " COMPILE "-fPIC -Da=b -c a.c -o b.o");
    expect_contains(run_ok("readelf -sW a.o | grep 'FUNC.*__profplug_close' | tr -s ' '"),
                    "WEAK HIDDEN");
    run_ok("$CC -shared a.o b.o -o library.so");
    expect_lacks(run_ok("nm -D library.so"), "__profplug");
    expect_text(run_ok("objdump -d library.so | grep -cE '(jmp|b)\\s.*<close@plt>'"), "1\n");
    expect_contains(run_ok("readelf --debug-dump=frames library.so"),
                    run_ok("nm library.so | awk '/__profplug_close/ { printf \"pc=\" $1 }'"));
}

Test(rewriting, a_missing_function_fails_to_link_unless_its_caller_is_dropped) {
    write_file("a.c", "int openpty(void);\nint a(void) { return openpty(); }\n");
    run_ok(COMPILE "-fPIC -ffunction-sections -fvisibility=hidden -c a.c");
    const char *link = "$CC -shared -nostdlib -Wl,--no-undefined a.o";
    expect_contains(run("%s", link).err, "undefined reference to `openpty'");
    expect_outcome(run("%s -Wl,--gc-sections", link), SILENT_SUCCESS);
}

Test(rewriting, the_users_wrapping_and_interposition_still_work) {
    write_file("main.c", "#include <unistd.h>\nint main(void) { return close(-1); }\n");
    write_file("own.c", "int NAME(int fd) { return 41 - fd; }\n");
    run_ok(COMPILE "main.c own.c -DNAME=__wrap_close -Wl,--wrap=close -o wrapped");
    expect_number(run("./wrapped").status, 42);
    run_ok(COMPILE "main.c own.c -DNAME=close -o defined");
    expect_number(run("./defined").status, 42);
    run_ok(COMPILE "main.c -o preloaded && $CC -shared -fPIC -DNAME=close own.c -o own.so");
    expect_number(run("LD_PRELOAD=./own.so ./preloaded").status, 42);
    run_ok(COMPILE "main.c own.c -DNAME=__profplug_close -o overridden");
    expect_number(run("./overridden").status, 42);
}

Test(rewriting, a_symbol_that_is_special_to_the_unit_is_left_alone) {
    static const char *const declarations[] = {
        "int close(int) __attribute__((weak));",
        "int close(int) __attribute__((visibility(\"hidden\")));",
        "static int close(int) __attribute__((weakref(\"dup\")));",
        "int close(int); __asm__(\".symver close,close@OLD\");",
        "int close(int); int mine(int) __asm__(\"close\"); int mine(int fd) { return fd; }"};
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        write_file("a.c", formatted("%s\nint a(void) { return close(1); }\n", declarations[i]));
        expect_lacks(run_ok(COMPILE "-O0 -S a.c -o -"), "__profplug_close");
    }
}

Test(rewriting, warnings_name_the_real_function) {
    write_file("a.c", "int close(int) __attribute__((warning(\"mind\")));\n"
                      "int pipe(int[2]);\n"
                      "int a(void) { int one[1]; return pipe(one) + close(1); }\n");
    write_file("b.cpp", formatted("extern \"C\" {\n%s}\n", read_file("a.c")));
    struct outcome plain = run("$CC -O2 -Wall -c a.c");
    expect_contains(plain.err, "mind");
    expect_contains(plain.err, "region of size 4");
    expect_outcome(run(COMPILE "-Wall -c a.c"), plain);
    expect_outcome(run("$CXX -O2 -Wall $PLUGIN -c b.cpp"), run("$CXX -O2 -Wall -c b.cpp"));
}
