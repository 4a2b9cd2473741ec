#include "records.h"
#include "support/support.h"

#ifdef __x86_64__
#define NOP " 0f1f440000\n"
#define RETURN " c3cccccccc\n"
#else
#define NOP " 1f2003d5\n"
#define RETURN NOP
#endif

Test(probes, each_place_has_the_least_room) {
    static const char *const flags[] = {
        "",
        "-Os",
        "-g",
#ifdef __x86_64__
        "-masm=intel",
        "-fcf-protection",
        "-Wa,-mbranches-within-32B-boundaries",
#endif
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        build_library("probed.c", formatted("-fno-toplevel-reorder %s", flags[i]));
        expect_text(print_records("probes"),
                    "leaf enter" NOP "leaf exit" RETURN "jumps enter" NOP "jumps tail" NOP
                    "jumps_with_stack_arguments enter" NOP "jumps_with_stack_arguments tail" NOP
                    "switches enter" NOP "switches resync" NOP "switches exit" RETURN
                    "catches enter" NOP "catches resync" NOP "catches exit" RETURN);
    }
}

/* What gdb says, less addresses. It is kept out of libc, whose debug information may be there. */
static const char *debugging_of(const char *program) {
    write_file("commands", "set debug-file-directory /nonexistent\n"
                           "break opens\nbreak jumps\nrun\ninfo args\nbacktrace\n"
                           "step\nstep\ninfo args\nbacktrace\n"
                           "continue\ninfo args\nstep\nbacktrace\nfinish\nnext\n");
    return run_ok("gdb -nx -q -batch -x commands %s 2>&1 | sed -E 's/0x[0-9a-f]+/ADDRESS/g'",
                  program);
}

Test(probes, gdb_sees_what_it_sees_in_the_plain_build) {
    if (run("gdb -nx -batch -ex run true").status != 0)
        cr_skip_test("gdb cannot run programs here");
    static const char *const levels[] = {"-g -O0", "-g -Og", "-g -O2"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        build_plain("plain", "plugin/debugged.c", levels[i]);
        build("probed", "plugin/debugged.c", levels[i]);
        const char *plain = debugging_of("./plain");
        expect_contains(plain, "extra = 4");
        expect_contains(plain, "Value returned");
        expect_text(debugging_of("./probed"), plain);
    }
}
