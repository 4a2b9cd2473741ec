/* How a program finds the runtime, and what the runtime needs. */
#include "support/support.h"

#include <string.h>

/* Builds with a copy of the plugin that has no runtime beside it. */
static void build_away_from_runtime(void) {
    run_ok("mkdir bare && cp $BUILD/lib/profplug.so bare && "
           "$CC -O2 -fplugin=bare/profplug.so $PROGRAMS/small.c -o small");
}

static void expect_recording(const char *command) {
    expect_text(text_at(record_ok("fd", command), "descriptors[*].stack[*]"), "main;leak");
}

Test(loading, without_the_runtime_the_program_runs_and_says_why) {
    build_away_from_runtime();
    struct outcome outcome = record("fd", "./small");
    expect_number(outcome.status, 0);
    expect_text(outcome.out, run_ok("./small"));
    expect_number(occurrences(outcome.err, "\n"), 1);
    expect_contains(outcome.err, "PROFPLUG_RUNTIME");
    expect_recording("PROFPLUG_RUNTIME=$BUILD/lib/libprofplug.so.0 ./small");
    expect_recording("LD_LIBRARY_PATH=/absent:$BUILD/lib ./small");
}

Test(loading, the_runtime_never_comes_from_the_working_directory) {
    static const char *const settings[] = {"", "LD_LIBRARY_PATH=.", "LD_LIBRARY_PATH=:/absent",
                                           "PROFPLUG_RUNTIME=./libprofplug.so.0",
                                           "PROFPLUG_RUNTIME=libprofplug.so.0"};
    build_away_from_runtime();
    run_ok("cp -L $BUILD/lib/libprofplug.so.0 . && cp small bare");
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        expect_contains(record("fd", formatted("%s ./small", settings[i])).err, "cannot load");
        expect_text(run_ok("ls rec"), "");
    }
}

Test(loading, an_installed_tree_works_with_the_bare_flag_and_after_a_move) {
    run_ok("cmake --install $BUILD --prefix first");
    run_ok(
        "LD_LIBRARY_PATH=$PWD/first/lib $CC -O2 -fplugin=profplug.so $PROGRAMS/small.c -o small");
    expect_recording("./small");
    run_ok("mv first second");
    expect_contains(run_ok("second/bin/profplug cflags"), "/second/lib/profplug.so");
    run_ok("second/bin/profplug run ./small");
    expect_number(number_at(report_of("*.prof"), "counters.FD_LIVE.total"), 1);
}

Test(loading, the_header_lies_in_include_of_the_build_and_of_a_prefix) {
    run_ok("cmake --install $BUILD --prefix installed");
    run_ok("for prefix in $BUILD installed; do $CC $($prefix/bin/profplug cflags) "
           "-I$prefix/include $SOURCE/testsuite/packaging/consumer/app.c && ./a.out || exit; done");
}

Test(loading, where_code_cannot_be_written_only_calls_are_missing) {
    build("small", "small.c", "");
    build_plain("no_new_code", "interface/no_new_code.c", "");
    struct outcome outcome = record("all,trace", "./no_new_code ./small");
    if (outcome.status == STATUS_DENIED)
        cr_skip_test("this kernel has no PR_SET_MDWE");
    expect_number(outcome.status, 0);
    expect_text(outcome.out, run_ok("./small"));
    expect_number(occurrences(outcome.err, "\n"), 1);
    expect_contains(outcome.err, "cannot write probes");

    yajl_val report = report_of("rec");
    expect_text(text_at(report, "descriptors[*].stack[*]"), "main;leak");
    expect_number(number_at(report, "descriptors[0].line"), line_in_program("small.c", "open("));
    expect_number(number_at(report, "locks[name=tally_lock].locked"), 3);
    expect_number(count_at(report, "counters.CALL_COUNT"), 0);
    expect_contains(text_at(report, "missing[kind=blind].message"), "`calls`, `time` saw nothing");
    expect_contains(text_at(report, "missing[kind=lost].message"), "without probes");
}

/* Compiles CODE, as later.c, to a later.s that claims a later version of the ABI. */
static void compile_for_later_abi(const char *code) {
    write_file("later.c", code);
    run_ok("$CC $PLUGIN -S later.c && sed -i -E 's/module_v[0-9]+/module_v99/g; "
           "s/(2byte )2$/\\199/; s/(8byte 0,)[0-9]+,/\\199,/' later.s");
}

Test(loading, a_program_of_a_later_abi_is_left_dormant) {
    compile_for_later_abi("void a(void) {}\nvoid b(void) {}\nint main(void) { return 0; }\n");
    run_ok("$CC later.s -o program");
    struct outcome outcome = record("calls", "./program");
    expect_number(outcome.status, 0);
    expect_contains(outcome.err, "incompatible version of the plugin built, such as later.c");
    expect_contains(run_ok("profplug report rec"), "3 functions built by an incompatible plugin");
}

Test(loading, objects_of_another_plugin_version_are_refused_by_name) {
    compile_for_later_abi("int later(void) { return 1; }\n"
                          "__attribute__((constructor)) void start(void) { later(); }\n");
    run_ok("$CC -O2 $PLUGIN $PROGRAMS/small.c later.s -o small");
    struct outcome outcome = record("fd,calls", "./small");
    expect_number(outcome.status, 0);
    expect_contains(outcome.err, "later.c");
    expect_number(occurrences(outcome.err, "\n"), 1);
    expect_number(folded_total(folded("rec", "CALL_COUNT"), "*"), 5);
    expect_number(number_at(report_of("rec"), "missing[kind=lost].count"), 2);
}

/* An event may arrive in a signal handler, after fork, or from inside the host's allocator. */
Test(loading, the_runtime_needs_only_libc_and_none_of_its_unsafe_parts) {
    static const char allowed[] =
        " __cxa_finalize __environ __errno_location __libc_single_threaded __libc_stack_end"
        " __progname __progname_full _pthread_cleanup_push _pthread_cleanup_pop"
        " __register_atfork _dl_find_object dirfd"
        " dl_iterate_phdr environ fileno_unlocked getauxval getenv on_exit program_invocation_name"
        " program_invocation_short_name pthread_key_create pthread_self pthread_setspecific"
        " secure_getenv strerrordesc_np"
        " pthread_attr_destroy pthread_attr_init pthread_attr_setdetachstate"
        " pthread_attr_setstacksize pthread_attr_getstacksize pthread_attr_getdetachstate"
        " makecontext ";
    const char *runtime = "$BUILD/lib/libprofplug.so.0";
    expect_text(run_ok("objdump -p %s | awk '/NEEDED/ && !/ld-linux/ { print $2 }'", runtime),
                "libc.so.6\n");
    char *imports = run_ok("nm -Du %s | sed -n 's/^ *U \\([^@]*\\).*/\\1/p'", runtime);
    expect_contains(imports, "secure_getenv");
    for (const char *name; (name = strsep(&imports, "\n")) && *name;)
        cr_expect(strstr(allowed, formatted(" %s ", name)), "the runtime imports %s", name);
    expect_text(run_ok("nm -gj --defined-only $BUILD/lib/libprofplug.a | "
                       "sed -E '/^(profplug_|__profplug_|__wrap_|$)|:$/d'"),
                "");
}
