#include "support/support.h"

#include <signal.h>

Test(main_job, one_flag_finds_a_leak_a_lock_and_the_calls) {
    build("small", "small.c", "");
    yajl_val report = record_ok("fd,lock,calls", "./small");
    expect_text(text_at(report, "descriptors[*].target"), "/dev/null");
    expect_text(text_at(report, "descriptors[fd=3].stack[*]"), "main;leak");
    expect_contains(text_at(report, "descriptors[0].file"), "small.c");
    expect_number(number_at(report, "descriptors[0].line"), line_in_program("small.c", "open("));
    expect_number(number_at(report, "locks[name=tally_lock].locked"), 3);
    expect_number(count_at(report, "problems[*]"), 0);
    expect_number(folded_total(folded("rec", "CALL_COUNT"), "main;count"), 3);
}

Test(main_job, a_recording_is_readable_while_running_and_after_sigkill) {
    build("small", "small.c", "");
    struct job job = start_job("PROFPLUG=fd,out=small.prof ./small");
    await_output(&job, "ready");
    expect_text(text_at(report_of(formatted("%d", job.pid)), "processes[0].running"), "true");
    expect_number(signal_job(&job, SIGKILL).status, 128 + SIGKILL);
    yajl_val report = report_of("small.prof");
    expect_text(text_at(report, "processes[0].running"), "false");
    expect_number(number_at(report, "counters.FD_LIVE.total"), 1);
}
