/* The wait-for graph, in states that last too briefly to catch a program in. */
#include "made_recording.h"
#include "reading.h"

static int64_t deadlocks_in(struct made *made) {
    made_save(made, "made.prof");
    return count_at(report_of("made.prof"), "problems[kind=deadlock]");
}

/* Each thread holds one lock and waits for the next one's. Returns the last thread. */
static struct pp_thread *add_ring(struct made *made, int size) {
    struct pp_lock *first = made_lock(made, "first", PP_LOCK_MUTEX), *lock = first;
    struct pp_thread *thread = NULL;
    for (int i = 0; i < size; i++) {
        thread = made_thread(made, (int32_t)made->header->used);
        made_hold(made, thread, lock, PP_EXCLUSIVE, 1);
        lock = i + 1 < size ? made_lock(made, "next", PP_LOCK_MUTEX) : first;
        made_wait(made, thread, lock, PP_EXCLUSIVE, 2);
    }
    return thread;
}

Test(deadlocks, each_cycle_is_named_once_without_its_bystanders) {
    struct made made = made_start(SECOND);
    struct pp_thread *bystander = made_thread(&made, 7);
    bystander->awaited = add_ring(&made, 3)->awaited;
    add_ring(&made, 10000);
    expect_number(deadlocks_in(&made), 2);
    char *screen = screen_of("report made.prof");
    expect_contains(screen, "deadlock of 3 threads");
    expect_contains(screen, "deadlock of 10000 threads");
    expect_between(occurrences(screen, "\n"), 1, 50);
}

Test(deadlocks, a_snapshot_shows_only_those_that_have_lasted) {
    for (int seconds = 0; seconds <= 2; seconds += 2) {
        struct made made = made_start(seconds * SECOND + 10);
        made.header->state = PP_SNAPSHOT;
        add_ring(&made, 2);
        expect_number(deadlocks_in(&made), seconds > 0);
    }
}

Test(deadlocks, a_holder_that_ended_after_the_wait_began_may_have_let_go) {
    for (pp_ticks ended = 50; ended <= 150; ended += 100) {
        struct made made = made_start(SECOND);
        struct pp_thread *waiter = made_thread(&made, 7), *holder = made_thread(&made, 8);
        made_wait(&made, waiter, made_lock(&made, "lock", PP_LOCK_MUTEX), PP_EXCLUSIVE, 100);
        waiter->awaited_holder = 8;
        holder->state = PP_THREAD_FINISHED;
        holder->ended = waiter->wait.since - 100 + ended;
        made_save(&made, "made.prof");
        expect_number(count_at(report_of("made.prof"), "problems[kind=orphaned_lock]"),
                      ended < 100);
    }
}

Test(deadlocks, a_lock_just_taken_is_not_awaited) {
    struct made made = made_start(SECOND);
    struct pp_lock *lock = made_lock(&made, "lock", PP_LOCK_MUTEX);
    struct pp_thread *thread = made_thread(&made, 7);
    made_wait(&made, thread, lock, PP_EXCLUSIVE, 100);
    made_hold(&made, thread, lock, PP_EXCLUSIVE, 200);
    expect_number(deadlocks_in(&made), 0);
}

Test(deadlocks, a_hold_that_another_thread_ended_is_void) {
    struct made made = made_start(SECOND);
    struct pp_lock *lock = made_lock(&made, "lock", PP_LOCK_MUTEX);
    struct pp_thread *thread = made_thread(&made, 7);
    made_hold(&made, thread, lock, PP_EXCLUSIVE, 100);
    lock->owner = 0;
    made_wait(&made, thread, lock, PP_EXCLUSIVE, 200);
    expect_number(deadlocks_in(&made), 0);
}

/* The second of two readers of `table` waits for a mutex whose holder wants `table` too. */
static int64_t deadlocks_when_asking(enum pp_lock_mode mode) {
    struct made made = made_start(10 * SECOND);
    struct pp_lock *table = made_lock(&made, "table", PP_LOCK_RWLOCK);
    struct pp_lock *mutex = made_lock(&made, "mutex", PP_LOCK_MUTEX);
    made_hold(&made, made_thread(&made, 6), table, PP_SHARED, 1);
    struct pp_thread *reader = made_thread(&made, 7), *asker = made_thread(&made, 8);
    made_hold(&made, reader, table, PP_SHARED, 1);
    made_hold(&made, asker, mutex, PP_EXCLUSIVE, 1);
    made_wait(&made, reader, mutex, PP_EXCLUSIVE, 2);
    made_wait(&made, asker, table, mode, 2);
    return deadlocks_in(&made);
}

Test(deadlocks, any_reader_blocks_a_writer_but_no_reader) {
    expect_number(deadlocks_when_asking(PP_EXCLUSIVE), 1);
    expect_number(deadlocks_when_asking(PP_SHARED), 0);
}

static int64_t deadlocks_behind_a_writer(pp_ticks duration) {
    struct made made = made_start(duration);
    struct pp_lock *table = made_lock(&made, "table", PP_LOCK_RWLOCK);
    struct pp_thread *reader = made_thread(&made, 7);
    made_hold(&made, reader, table, PP_SHARED, 1);
    made_wait(&made, made_thread(&made, 8), table, PP_EXCLUSIVE, 2);
    made_wait(&made, reader, table, PP_SHARED, 3);
    return deadlocks_in(&made);
}

Test(deadlocks, reading_again_behind_a_writer_counts_once_it_lasts) {
    expect_number(deadlocks_behind_a_writer(10 * SECOND), 1);
    expect_number(deadlocks_behind_a_writer(SECOND / 1000), 0);
}

Test(deadlocks, a_busy_process_never_shows_one) {
    build("busy", "tool/busy.c", "");
    struct job job = start_job("PROFPLUG=fd,lock,calls,quiet ./busy");
    await_output(&job, "started");
    for (int reading = 0; reading < 100; reading++) {
        yajl_val report = report_of(formatted("%d", job.pid));
        expect_number(count_at(report, "problems[*]"), 0);
        expect_number(number_at(report, "counters.FD_LIVE.total"),
                      count_at(report, "descriptors[*]"));
    }
    expect_number(finish_job(&job).status, 0);
}
