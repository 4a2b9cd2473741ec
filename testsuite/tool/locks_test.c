#include "made_recording.h"
#include "reading.h"

static void expect_within_a_tenth(int64_t got, int64_t measured) {
    expect_between(got, measured - measured / 10, measured + measured / 10);
}

/* Returns the report. */
static yajl_val compare_blame(const char *type, const char *lock) {
    static const char *const holders[] = {"slow_holder", "quick_holder"};
    build("blame", "tool/blame.c", "");
    yajl_val measured = parse_json(record("lock", formatted("./blame %s", type)).out);
    yajl_val report = report_of("rec"), entry = value_at(report, "locks[name=%s]", lock);
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        int64_t overlap = number_at(measured, "%s", holders[i]);
        expect_within_a_tenth(number_at(entry, "blame[function=%s].wait_ns", holders[i]), overlap);
        expect_within_a_tenth(
            folded_total(folded("rec", "LOCK_BLAME"), formatted("main;%s", holders[i])), overlap);
    }
    expect_within_a_tenth(number_at(entry, "wait_ns"), number_at(measured, "waited"));
    expect_number(number_at(entry, "blame[*].wait_ns") +
                      number_at(report, "lock_classes[0].no_holder_ns"),
                  number_at(entry, "wait_ns"));
    return report;
}

Test(locks, blame_follows_the_holds_that_were_waited_for) {
    yajl_val report = compare_blame("mutex", "plain_lock");
    expect_text(text_at(report, "locks[0].blame[*].function"), "slow_holder;quick_holder");
    char *screen = screen_of("report --lock plain_lock rec");
    expect_contains(
        screen, formatted("slow_holder %s", source_line("blame.c", "slow_holder", "mutex_lock")));
    expect_contains(screen, formatted("waiter %s", source_line("blame.c", "waiter", "mutex_lock")));
}

Test(locks, readers_are_blamed_apart_from_writers) {
    yajl_val report = compare_blame("rwlock", "table_lock");
    expect_text(text_at(report, "locks[0].blame[mode=shared].function"), "slow_holder");
    expect_text(text_at(report, "locks[0].blame[mode=exclusive].function"), "quick_holder");
    expect_number(number_at(report, "lock_classes[0].shared.locked"), 6);
    expect_number(number_at(report, "lock_classes[0].exclusive.locked"), 18);
}

/* Except at -O2, the call of pthread_mutex_lock is in a function of the standard library. */
Test(locks, a_holder_and_a_waiter_are_the_lines_of_their_guards) {
    static const char *const levels[] = {"-O0", "-Og", "-Os", "-O2"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        build("guards", "tool/guards.cc", levels[i]);
        yajl_val lock =
            value_at(record_ok("lock", "./guards"), "lock_classes[name=Account::mutex_]");
        expect_number(number_at(lock, "blame[0].line"),
                      line_in_program("tool/guards.cc", "the holder"));
        expect_number(number_at(lock, "waiters[0].line"),
                      line_in_program("tool/guards.cc", "the waiter"));
    }
}

/* An array of three, which was waited for most, and a lock that was taken most. */
static void make_locks(void) {
    struct made made = made_start(SECOND);
    struct pp_lock *first = made_lock(&made, "shards[].lock", PP_LOCK_MUTEX);
    for (uint32_t i = 0; i < 3; i++) {
        struct pp_lock *lock = i ? MADE_RECORD(&made, PP_LOCK, pp_lock) : first;
        lock->name = first->name;
        lock->name.indices[0] = 2 * i;
        lock->totals = (struct pp_lock_totals){.locked = 10,
                                               .changed = 4,
                                               .contended = i,
                                               .wait = 1000 * i,
                                               .hold = 20000,
                                               .longest_hold = 7000};
    }
    made_lock(&made, "busy", PP_LOCK_RECURSIVE)->totals.locked = 500;

    struct pp_histogram *waits = MADE_RECORD(&made, PP_HISTOGRAM, pp_histogram);
    waits->lock_class = first->name.lock_class;
    waits->measure = PP_WAITS;
    for (pp_ticks wait = 1000; wait <= 1000000; wait += 1000)
        waits->buckets[pp_bucket_of(waits->longest = wait)]++;
    made_save(&made, "made.prof");
}

static char *lock_names(const char *options) {
    return text_at(report_of(formatted("%s made.prof", options)), "locks[*].name");
}

Test(locks, a_class_adds_up_and_opens_up) {
    make_locks();
    char *screen = screen_of("report made.prof");
    expect_contains(screen, " 30 12 3 3.0 µs 60 µs 2.0 µs 7.0 µs shards[].lock (3)\n");
    expect_contains(screen, " busy, recursive mutex\n");
    expect_contains(screen_of("report --lock 'shards*' made.prof"),
                    " 10 4 2 2.0 µs 20 µs 2.0 µs 7.0 µs shards[4].lock\n");
    expect_text(lock_names("--lock 'shards[2].lock'"), "shards[2].lock");
    expect_contains(run("profplug report --lock nothing made.prof").err, "no lock matches");
}

Test(locks, thresholds_and_order) {
    make_locks();
    expect_text(lock_names(""), "shards[4].lock;shards[2].lock;busy;shards[0].lock");
    expect_text(lock_names("--min-locked 31"), "busy");
    expect_contains(screen_of("report --min-locked 501 made.prof"), "none passes the filter");
    expect_text(lock_names("--min-contended 2"), "shards[4].lock");
    expect_text(lock_names("--min-wait 1us --min-changed 4"), "shards[4].lock;shards[2].lock");
    expect_text(text_at(report_of("--sort locked made.prof"), "locks[0].name"), "busy");
}

Test(locks, percentiles_are_right_to_a_bucket) {
    make_locks();
    yajl_val waits = value_at(report_of("made.prof"), "lock_classes[0].exclusive.waits");
    expect_between(number_at(waits, "median_ns"), 425000, 575000);
    expect_between(number_at(waits, "p99_ns"), 841500, 1000000);
    expect_number(number_at(waits, "max_ns"), 1000000);
}
