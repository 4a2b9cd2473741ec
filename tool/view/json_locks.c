#include "view/json_parts.h"

#include "analysis/waiting.h"

/* A figure that `lock:contended` does not record is null, not 0. */
static void write_of_holds(yajl_gen json, const struct lock_class *lock_class, const char *key,
                           int64_t figure) {
    if (lock_class->has_only_waits)
        json_string(json, key, NULL);
    else
        json_integer(json, key, figure);
}

static void write_lock_totals(yajl_gen json, const struct lock_class *lock_class,
                              const struct lock_totals *totals) {
    write_of_holds(json, lock_class, "locked", totals->locked);
    json_integer(json, "contended", totals->contended);
    json_integer(json, "try_failed", totals->try_failed);
    json_integer(json, "timed_out", totals->timed_out);
    json_integer(json, "wait_ns", totals->wait_ns);
    write_of_holds(json, lock_class, "hold_ns", totals->hold_ns);
}

static void write_by_mode(yajl_gen json, const char *key, const struct list places[LOCK_MODES],
                          const char *value_key) {
    json_begin_array(json, key);
    for (size_t mode = 0; mode < LOCK_MODES; mode++)
        write_places(json, &places[mode], value_key, lock_mode_name(mode));
    json_end_array(json);
}

static void write_distribution(yajl_gen json, const char *key, const struct distribution *times) {
    json_begin_object(json, key);
    json_integer(json, "count", times->count);
    json_integer(json, "median_ns", distribution_quantile(times, 0.5));
    json_integer(json, "p99_ns", distribution_quantile(times, 0.99));
    json_integer(json, "max_ns", times->longest_ns);
    json_end_object(json);
}

static void write_class_name(yajl_gen json, const struct lock_class *lock_class) {
    json_string(json, "name", lock_class->name);
    json_string(json, "file", lock_class->file);
    json_integer(json, "line", lock_class->line);
    json_integer(json, "count", lock_class->lock_count);
}

static void write_class(yajl_gen json, const struct lock_class *lock_class) {
    struct contention contention = contention_of(lock_class);
    write_class_name(json, lock_class);
    json_string(json, "type", lock_kind_name(lock_class->kind));
    write_lock_totals(json, lock_class, &lock_class->totals);
    json_integer(json, "no_holder_ns", contention.unheld_ns);
    for (size_t mode = PP_EXCLUSIVE; mode <= PP_SHARED; mode++) {
        json_begin_object(json, lock_mode_name(mode));
        write_lock_totals(json, lock_class, &contention.totals[mode]);
        write_distribution(json, "waits", &lock_class->times[mode][PP_WAITS]);
        if (lock_class->has_only_waits)
            json_string(json, "holds", NULL);
        else
            write_distribution(json, "holds", &lock_class->times[mode][PP_HOLDS]);
        json_end_object(json);
    }
    write_by_mode(json, "blame", contention.blamed, "wait_ns");
    write_by_mode(json, "holders", contention.holders, "hold_ns");
    write_by_mode(json, "waiters", contention.waiters, "wait_ns");
}

static void write_condition(yajl_gen json, const struct lock_class *condition) {
    write_class_name(json, condition);
    json_integer(json, "waits", condition->totals.locked);
    json_integer(json, "timed_out", condition->totals.timed_out);
    json_integer(json, "wait_ns", condition->totals.wait_ns);
    json_integer(json, "longest_wait_ns", condition->totals.longest_wait_ns);
    write_by_mode(json, "waiters", contention_of(condition).waiters, "wait_ns");
}

static void write_semaphore(yajl_gen json, const struct lock_class *semaphore) {
    write_condition(json, semaphore);
    write_of_holds(json, semaphore, "posts", semaphore->totals.changed);
    write_of_holds(json, semaphore, "taken",
                   semaphore->totals.locked - semaphore->totals.timed_out);
    json_integer(json, "contended", semaphore->totals.contended);
    json_integer(json, "try_failed", semaphore->totals.try_failed);
}

static void write_lock(yajl_gen json, const struct lock *lock,
                       const struct contention *contention) {
    static const struct list nobody[LOCK_MODES];
    struct place first_use = place_of_lock_use(lock->first_use);
    json_begin_object(json, NULL);
    json_string(json, "name", lock->name);
    json_string(json, "class", lock->lock_class->name);
    json_string(json, "type", lock_kind_name(lock->kind));
    write_lock_totals(json, lock->lock_class, &lock->totals);
    write_of_holds(json, lock->lock_class, "changed", lock->totals.changed);
    json_integer(json, "longest_wait_ns", lock->totals.longest_wait_ns);
    write_of_holds(json, lock->lock_class, "longest_hold_ns", lock->totals.longest_hold_ns);
    json_begin_object(json, "first_use");
    write_place(json, &first_use);
    json_end_object(json);
    write_by_mode(json, "blame", lock->totals.wait_ns ? contention->blamed : nobody, "wait_ns");
    json_end_object(json);
}

static void write_named_locks(yajl_gen json, const struct report *report) {
    struct list locks = ranked_named_locks(report->model, &report->locks);
    struct map classes = {0};
    json_begin_array(json, "locks");
    LIST_EACH (const struct lock, lock, &locks) {
        struct known {
            const struct lock_class *lock_class;
            struct contention contention;
        } wanted = {.lock_class = lock->lock_class};
        if (!MAP_FIND(&classes, &wanted, contention))
            wanted.contention = contention_of(lock->lock_class);
        const struct known *known = MAP_INTERN(&classes, &wanted, contention);
        write_lock(json, lock, &known->contention);
    }
    json_end_array(json);
}

void write_locks(yajl_gen json, const struct report *report) {
    struct list classes = ranked_lock_classes(report->model, &report->locks);
    struct list conditions = ranked_conditions(report->model, &report->locks);
    struct list semaphores = ranked_semaphores(report->model, &report->locks);
    write_named_locks(json, report);
    json_begin_array(json, "lock_classes");
    LIST_EACH (const struct lock_class, lock_class, &classes) {
        struct list activity = times_behind_class(report->model, lock_class);
        json_begin_object(json, NULL);
        write_class(json, lock_class);
        JSON_OBJECTS(json, "holders_were", &activity, write_line_time);
        json_end_object(json);
    }
    json_end_array(json);
    JSON_OBJECTS(json, "semaphores", &semaphores, write_semaphore);
    JSON_OBJECTS(json, "conditions", &conditions, write_condition);
}
