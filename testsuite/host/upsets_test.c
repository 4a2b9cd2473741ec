/* Rare events that must leave the program as it is in the plain build. */
#include "support/support.h"

static void build_upsets(void) {
    build("upsets", "host/upsets.c",
          "-rdynamic -D_FORTIFY_SOURCE=2 -fplugin-arg-profplug-track=$PROGRAMS/host/upsets.track");
    command_timeout_seconds = 30;
}

TestSuite(upsets, .init = build_upsets);

/* Returns what the runtime said. */
static char *expect_to_survive(const char *words, const char *command) {
    struct outcome plain = run("%s", command);
    if (plain.status == STATUS_DENIED)
        cr_skip_test("this system does not allow it");
    expect_outcome(plain, SILENT_SUCCESS);
    struct outcome recorded = record(words, command);
    cr_expect_eq(recorded.status, 0, "%s: %d %s", words, recorded.status, recorded.err);
    return recorded.err;
}

Test(upsets, a_seventh_argument_arrives) {
    expect_contains(run_ok("nm upsets"), "__recvfrom_chk");
    expect_text(expect_to_survive("all", "./upsets receive_with_sender 4"), "");
}

Test(upsets, a_thread_may_end_after_it_has_jumped_out_of_a_condition_wait) {
    expect_text(expect_to_survive("all", "./upsets jump_out_of_condition_wait"), "");
    expect_number(count_at(report_of("rec"), "problems[*]"), 0);
}

Test(upsets, a_thread_that_has_jumped_out_of_a_lock_wait_is_no_longer_kept_waiting) {
    expect_text(expect_to_survive("lock", "./upsets jump_out_of_lock_wait"), "");
    expect_number(folded_total(folded("rec", "LOCK_COUNT"), "*hold_alone"), 1);
    expect_number(folded_total(folded("rec", "LOCK_BLAME"), "*hold_alone"), 0);
}

Test(upsets, the_programs_handler_gets_a_stack_overflow_within_a_wrapper) {
    expect_text(expect_to_survive("lock", "./upsets overflow_in_wrapper"), "");
    expect_text(expect_to_survive("all,trace", "./upsets overflow_in_wrapper"), "");
}

Test(upsets, the_runtimes_thread_does_not_wait_for_an_end_that_it_cannot_see) {
    expect_text(expect_to_survive("wall", "./upsets end_after_bare_exit"), "");
    expect_contains(
        expect_to_survive("wall", "prlimit -f61440 ./upsets end_after_many_threads 100"),
        "cannot grow");
}

Test(upsets, recording_stops_before_a_child_shares_the_threads_variables) {
    expect_contains(expect_to_survive("all", "./upsets clone_with_same_locals"), "thread-local");
    expect_number(run("profplug check rec").status, 0);
}

/* Before Linux 5.9 the runtime's thread has no table of descriptors of its own. */
Test(upsets, the_observer_takes_no_descriptor_number_on_an_old_kernel) {
    if (run("strace -o log true").status != 0)
        cr_skip_test("cannot trace a process here");
    const char *command = "-o log env LD_PRELOAD=$BUILD/lib/libprofplug.so.0 sleep 0.3";
    record_ok("wall", formatted("strace -f %s", command));
    expect_contains(read_file("log"), "/schedstat");
    record_ok("wall", formatted("strace -f -e inject=close_range:error=ENOSYS %s", command));
    expect_lacks(read_file("log"), "/schedstat");
}

Test(upsets, threads_are_found_where_proc_has_other_ids) {
    if (run("unshare -rpf true").status != 0)
        cr_skip_test("this system does not allow a pid namespace");
    record_ok("cpu", "unshare -rpf ./upsets join_early_thread");
    expect_between(folded_total(folded("rec", "PERF_TICKS"), "*spin*"), 1, INT64_MAX);
    yajl_val report = record_ok("mem:lost", "unshare -rpf ./upsets exit_beside_full_stack");
    expect_number(count_at(report, "counters.MEM_LOST"), 1);
}

Test(upsets, a_childs_thread_starts_only_once_the_allocator_is_unlocked) {
    build("locked_heap", "host/locked_heap.c", "");
    expect_text(expect_to_survive("wall", "./locked_heap"), "");
    expect_number(count_at(report_of("rec"), "processes[*]"), 2);
    expect_text(expect_to_survive("wall", "./locked_heap forkpty"), "");
    expect_text(expect_to_survive("fd,control", "./locked_heap forkpty"), "");
    expect_number(number_at(report_of("rec"), "counters.FD_USED.total"), 1);
}

Test(upsets, a_child_may_return_from_the_handler_that_forked_it) {
    expect_contains(expect_to_survive("all,trace", "./upsets fork_in_handler 30"),
                    "not recording this child");
    expect_number(count_at(report_of("rec"), "problems[*]"), 0);
    expect_text(expect_to_survive("all", "./upsets fork_in_pause"), "");
    expect_number(count_at(report_of("rec"), "processes[*]"), 2);
}

Test(upsets, a_real_time_thread_lets_the_holder_of_a_spin_lock_run) {
    expect_text(expect_to_survive("mem,track", "prlimit -t5 ./upsets allocate_at_high_priority"),
                "");
}

Test(upsets, nobody_waits_for_good_for_a_thread_that_a_handler_has_stopped) {
    expect_text(expect_to_survive("track", "./upsets allocate_while_world_is_stopped"), "");
    expect_text(expect_to_survive("mem", "./upsets allocate_while_world_is_stopped"), "");
}

Test(upsets, the_search_for_lost_blocks_stops_a_thread_whose_stack_is_full) {
    expect_text(expect_to_survive("mem:lost", "./upsets exit_beside_full_stack"), "");
    expect_number(count_at(report_of("rec"), "counters.MEM_LOST"), 1);
}

Test(upsets, recording_stops_before_the_clock_is_forbidden) {
    expect_contains(expect_to_survive("all", "./upsets forbid_reading_counter"), "clock");
}

Test(upsets, a_bad_pointer_is_the_kernels_to_refuse) {
    expect_text(expect_to_survive("on", "./upsets pass_bad_pointers"), "");
}

Test(upsets, the_search_for_lost_blocks_touches_no_page_that_is_absent) {
    expect_text(expect_to_survive("mem:lost", "./upsets exit_with_page_on_demand"), "");
    expect_text(expect_to_survive("mem:lost", "./upsets exit_with_guard_in_block"), "");
    expect_number(number_at(report_of("rec"), "counters.MEM_LOST.total"), 0);
}

/* strace slows the patching down, so that forks are sure to come in the middle of it. */
Test(upsets, no_child_inherits_the_loaders_lock_from_the_runtimes_thread) {
    if (run("strace -o log true").status != 0)
        cr_skip_test("cannot trace a process here");
    struct job job = start_job("PROFPLUG=paused,quiet,out=forks.prof strace -Dfo log -e mprotect "
                               "-e inject=mprotect:delay_exit=5ms ./upsets fork_and_use_loader");
    await_output(&job, "ready");
    run_ok("profplug ctl %d start calls && profplug ctl %d stop", job.pid, job.pid);
    expect_outcome(finish_job(&job), ((struct outcome){0, "ready", ""}));
}

/* The delays leave time for that between the runtime's look at a page and its use of it. */
Test(upsets, the_heap_may_shrink_while_the_runtime_starts) {
    if (run("strace -o log true").status != 0)
        cr_skip_test("cannot trace a process here");
    for (int round = 0; round < 3; round++)
        record_ok("fd", "strace -o log -e madvise,pread64 -e inject=madvise,pread64:delay_exit=1ms "
                        "./upsets join_early_thread 1");
}

/* gdb makes the first reading of the counter seem to come from a processor that is ahead. */
Test(upsets, the_counter_may_go_back_while_the_runtime_starts) {
    if (run("gdb -nx -batch -ex run true").status != 0)
        cr_skip_test("gdb cannot run programs here");
    build("small", "small.c", "");
    write_file("commands", "set environment PROFPLUG=fd,quiet,out=small.prof\n"
                           "set breakpoint pending on\n"
                           "break pp_fix_clock_rate\n"
                           "run\n"
                           "set var *(unsigned long *)&first_pair += 1ul << 40\n"
                           "continue\n");
    expect_contains(run_ok("gdb -nx -q -batch -x commands ./small"), "exited normally");
}
