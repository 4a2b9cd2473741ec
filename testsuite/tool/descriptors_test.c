#include "made_recording.h"
#include "reading.h"

#include <signal.h>
#include <string.h>

/* Opens `count` descriptors at even steps from `first` to `last`, in tenths of a second. */
static void open_over(struct made *made, uint32_t function, uint64_t closed, unsigned count,
                      unsigned first, unsigned last) {
    const struct pp_node *node = made_call(made, NULL, function);
    if (closed)
        made_closed(made, node, closed);
    for (unsigned i = 0; i < count; i++)
        made_open(made, node, first * SECOND / 10 + (last - first) * SECOND / 10 * i / count);
}

Test(descriptors, lines_rank_by_how_likely_a_leak_is) {
    static const char *const names[] = {"config", "pool", "clients", "drip", "burst"};
    struct made made = made_start(100 * SECOND);
    made.header->state = PP_SNAPSHOT;
    made_functions(&made, names, COUNT_OF(names));
    open_over(&made, 1, 0, 1, 0, 0);
    open_over(&made, 2, 5, 50, 200, 201);
    open_over(&made, 3, 9000, 40, 800, 1000);
    open_over(&made, 4, 80, 6, 10, 1000);
    open_over(&made, 5, 0, 30, 0, 1);
    made_save(&made, "made.prof");

    yajl_val report = report_of("made.prof");
    expect_text(text_at(report, "descriptor_sites[*].function"), "drip;burst;pool;clients;config");
    expect_text(text_at(report, "descriptor_sites[*].verdict"),
                "rising;never closed;in use;in use;start-up");
    char *screen = screen_of("report made.prof");
    expect_contains(screen, " 6 86/80, rising 99 s file drip app.c:40\n");
    expect_contains(screen, "1 more has been open since start-up");
    expect_lacks(screen, "file config");
    expect_contains(screen_of("report --all made.prof"), "start-up 100 s file config app.c:10\n");
    expect_contains(run("profplug check made.prof").out, "profplug: 2 errors");
}

Test(descriptors, a_late_single_leak_in_a_short_run_is_not_start_up) {
    static const char *const names[] = {"config", "loop", "error_path"};
    struct made made = made_start(SECOND / 1000);
    made_functions(&made, names, COUNT_OF(names));
    const struct pp_node *loop = made_call(&made, NULL, 2);
    made_open(&made, made_call(&made, NULL, 1), 500000);
    made_closed(&made, loop, 8);
    made_open(&made, loop, 600000);
    made_open(&made, loop, 700000);
    made_open(&made, made_call(&made, NULL, 3), 800000);
    made_save(&made, "made.prof");
    expect_text(text_at(report_of("made.prof"), "descriptor_sites[*].verdict"),
                "left open;never closed;start-up");
}

Test(descriptors, an_uncounted_one_may_be_from_after_counting_stopped) {
    struct made made = made_start(SECOND);
    made_open(&made, made_call(&made, NULL, 1), SECOND - 1)->state = PP_FD_UNCOUNTED;
    made_save(&made, "made.prof");
    expect_contains(text_at(report_of("made.prof"), "missing[kind=uncounted].message"),
                    "1 descriptor opened before counting started or after it stopped");
}

Test(descriptors, a_shared_helper_is_told_apart_by_its_callers) {
    build("server", "tool/server.c", "");
    record_ok("fd", "printf '\\n\\n\\n' | ./server");
    char *screen = screen_of("report rec");
    expect_contains(screen, "4 still open of 7 opened");
    expect_contains(screen,
                    formatted("open_file %s", source_line("server.c", "open_file", "open(")));
    expect_contains(screen, formatted("3 from load_page %s ← main %s\n",
                                      source_line("server.c", "load_page", "open_file("),
                                      source_line("server.c", "main", "load_page(")));
    expect_contains(screen, formatted("1 from open_log %s ← main %s\n",
                                      source_line("server.c", "open_log", "open_file("),
                                      source_line("server.c", "main", "open_log(")));
    expect_contains(screen, "the other 3 were closed in main");
}

Test(descriptors, those_opened_while_names_are_looked_up_are_not_taken_for_closed) {
    build_plain("app", "tool/read_meanwhile.c", "-g");
    struct job job =
        start_job("PROFPLUG=fd,quiet,out=live.prof LD_PRELOAD=$BUILD/lib/libprofplug.so ./app");
    await_output(&job, "ready");
    yajl_val report = report_of("live.prof");
    expect_number(number_at(report, "descriptor_sites[function=leak].opened"), 5);
    expect_number(number_at(report, "descriptor_sites[function=leak].closed"), 0);
}

Test(descriptors, a_running_process_is_compared_with_the_kernel) {
    build("server", "tool/server.c", "");
    struct job job = start_job("PROFPLUG=fd,quiet,out=live.prof ./server");
    send_input(&job, "l\nr\n");
    char *address = await_output(&job, "served 2");
    address[strcspn(address, "\n")] = '\0';

    yajl_val report = report_of(formatted("%d", job.pid));
    expect_text(text_at(report, "processes[0].running"), "true");
    expect_text(text_at(report, "descriptors[*].function"), "open_file;listen_locally");
    expect_text(text_at(report, "descriptors[kind=tcp].target"), address);
    expect_text(text_at(report, "unseen_descriptors[*].target"), "anon_inode:[eventfd];/dev/full");
    expect_number(number_at(report, "counters.FD_LIVE.total"), 2);
    expect_number(number_at(report, "missing[kind=closed_unseen].count"), 1);
    expect_contains(screen_of("report --descriptors live.prof"), "/dev/full (unseen)");

    signal_job(&job, SIGKILL);
    expect_text(text_at(report_of("live.prof"), "processes[0].state"), "killed");
    expect_contains(screen_of("report live.prof"), "not checked against the kernel");
}

Test(descriptors, any_file_name_stays_text) {
    build("server", "tool/server.c", "");
    yajl_val report = record_ok("fd", "echo | ./server \"$(printf 'a\"\\033[2J\\n\\377é')\"");
    expect_contains(text_at(report, "descriptors[*].target"), "a\"\033[2J\n\\xffé");
    expect_contains(screen_of("report --all rec"), "a\"\\x1b[2J\\x0a\\xffé");
    expect_lacks(screen_of("report --all rec"), "\033");
    expect_lacks(run("profplug check rec").out, "\033");
    expect_contains(run_ok("profplug report --color always rec"), "\033[1m");
}
