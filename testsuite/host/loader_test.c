/* The runtime beside the dynamic loader's less usual ways. */
#include "support/support.h"

#define LIBRARY "-DLIBRARY -fPIC -shared"

Test(loader, a_constructor_may_load_a_module_while_threads_run) {
    static const char *const words[] = {"on", "calls", "time", "trace"};
    build("module.so", "host/namespaces.c", LIBRARY);
    build("libearly.so", "host/early.c", LIBRARY);
    build("program", "host/early.c", "-L. -learly -Wl,-rpath,$PWD");
    struct outcome dormant = {0, run_ok("./program"), ""};
    for (size_t round = 0; round < 5 * COUNT_OF(words); round++)
        expect_outcome(record(words[round % COUNT_OF(words)], "./program"), dormant);
    record_ok("calls", "./program");
    expect_number(folded_total(folded("rec", "CALL_COUNT"), "main;churn;step*"), 64);
}

Test(loader, children_that_are_forked_while_the_runtime_starts_have_whole_recordings) {
    build("module.so", "host/namespaces.c", LIBRARY);
    build_plain("program", "host/early_forks.c", "");
    for (int round = 0; round < 10; round++) {
        run_ok("rm -rf rec && mkdir rec");
        expect_outcome(run("PROFPLUG=fd,control,quiet,out=rec/%%p.prof ./program"), SILENT_SUCCESS);
        yajl_val report = report_of("rec");
        expect_number(count_at(report, "processes[*]"), 9);
        expect_number(number_at(report, "counters.FD_USED.total"), 8);
    }
}

Test(loader, a_fork_handler_may_load_a_module) {
    static const char *const names[] = {"first", "shared", "childs", "parents"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        build(formatted("%s.so", names[i]), "host/loading_handler.c",
              formatted("-fPIC -shared -DNAME=%s", names[i]));
    build_plain("program", "host/loading_handler.c", "");
    static const char *const words[] = {"calls", "all"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        record_ok(words[i], "./program");
        expect_number(folded_total(folded("rec", "CALL_COUNT"), "childs"), 1);
        expect_number(folded_total(folded("rec", "CALL_COUNT"), "parents"), 1);
    }
}

Test(loader, a_fork_handler_may_start_a_thread) {
    build_plain("libworker.so", "host/restarting_handler.c", LIBRARY);
    build("program", "host/restarting_handler.c", "-L. -lworker -Wl,-rpath,$PWD");
    struct outcome outcome = record("on", "./program");
    expect_number(outcome.status, 0);
    const char *childs = formatted("rec/%s.prof", outcome.out);
    expect_number(folded_total(folded(childs, "FD_USED"), "*work"), 2);
    expect_number(number_at(report_of("rec"), "counters.FD_USED.total"), 2);
    /* The runtime's own thread must not end with that one. */
    record_ok("control,fd", "./program 'grep -qx profplug /proc/$PPID/task/*/comm'");
}

Test(loader, a_librarys_program_headers_may_have_been_moved) {
    build("liblog.so", "host/opening_library.c", LIBRARY);
    build("program", "host/opening_library.c", "-L. -llog -Wl,-rpath,$PWD");
    build_plain("move", "host/moved_headers.c", "");
    run_ok("./move liblog.so");
    record_ok("on,calls", "./program");
    expect_number(folded_total(folded("rec", "FD_USED"), "main;open_log"), 1);
    expect_number(folded_total(folded("rec", "CALL_COUNT"), "main;open_log"), 1);
}

Test(loader, a_library_may_have_c11_threads_of_its_own) {
    build_plain("libtiny.so", "host/own_c11_threads.c", LIBRARY);
    build("program", "host/own_c11_threads.c", "-L. -ltiny -Wl,-rpath,$PWD");
    yajl_val report = record_ok("on", "./program");
    expect_number(number_at(report, "locks[name=lock].locked"), 2);
    expect_number(number_at(report, "counters.THREAD_USED.total"), 1);
}

Test(loader, an_object_may_lie_below_the_address_that_it_was_linked_for) {
    build_plain("libhigh.so", "host/high_library.c",
                LIBRARY " -Wl,-Ttext-segment=0xffffffffff700000");
    build("program", "host/high_library.c", "-L. -lhigh -Wl,-rpath,$PWD");
    expect_number(number_at(record_ok("on", "./program"), "counters.FD_USED.total"), 1);
}

Test(loader, a_library_may_chain_the_handlers_of_a_fatal_signal) {
    build_plain("libchain.so", "host/chained_handlers.c", LIBRARY);
    build("program", "host/chained_handlers.c", "-L. -lchain -Wl,-rpath,$PWD");
    expect_outcome(run("./program"), SILENT_SUCCESS);
    expect_outcome(record("cpu", "./program"), SILENT_SUCCESS);
}

Test(loader, a_library_may_stand_in_for_some_of_the_exec_calls) {
    build_plain("libhooks.so", "host/exec_hooks.c", LIBRARY);
    build("program", "host/exec_hooks.c", "-L. -lhooks -Wl,-rpath,$PWD");
    expect_outcome(run("./program"), SILENT_SUCCESS);
    expect_outcome(record("on", "./program"), SILENT_SUCCESS);
}

static void check_namespaces(const char *command, int64_t counted_calls) {
    expect_outcome(record("fd,calls", command), ((struct outcome){0, "3\n4\n", ""}));
    yajl_val report = report_of("rec");
    expect_number(count_at(report, "processes[*]"), 1);
    expect_number(folded_total(folded("rec", "CALL_COUNT"), "*answer"), counted_calls);
    expect_number(number_at(report, "counters.FD_USED.total"), 1);
    expect_contains(text_at(report, "missing[kind=partly_blind].message"), "dlmopen");
}

Test(loader, modules_in_other_namespaces_share_the_one_runtime) {
    run_ok("mkdir modules");
    build("modules/module.so", "host/namespaces.c", LIBRARY);
    build("built", "host/namespaces.c", "-Wl,--enable-new-dtags,-rpath,$PWD/modules");
    build_plain("plain", "host/namespaces.c", "-Wl,--enable-new-dtags,-rpath,$PWD/modules");
    check_namespaces("./built", 2);
    check_namespaces("./plain", 2);
    build_plain("modules/module.so", "host/namespaces.c", LIBRARY);
    check_namespaces("./built", 0);
}

Test(loader, a_runtime_that_cannot_be_loaded_is_explained_in_the_loaders_words) {
    run_ok("mkdir bare && cp $BUILD/lib/profplug.so bare && echo no >bare/libprofplug.so.0 && "
           "$CC -O2 -fplugin=bare/profplug.so $PROGRAMS/small.c -o small");
    struct outcome outcome = record("fd", "./small");
    expect_number(outcome.status, 0);
    expect_contains(outcome.err, "libprofplug.so.0: file too short");
}

/* One object without the note turns the protection off for the whole process, or for itself. */
Test(loader, the_runtime_is_marked_as_fit_for_control_flow_protection) {
#ifdef __x86_64__
    const char *mark = "x86 feature: IBT, SHSTK";
#else
    const char *mark = "AArch64 feature: BTI";
#endif
    expect_contains(run_ok("LC_ALL=C readelf -n $BUILD/lib/libprofplug.so.0"), mark);
    expect_contains(run_ok("LC_ALL=C readelf -n $BUILD/lib/libprofplug.a"), mark);
}
