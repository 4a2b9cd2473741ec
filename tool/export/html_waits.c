/* Locks, the threads that still wait for them, and elapsed time by cause. */
#include "export/html.h"

#include "analysis/contention.h"
#include "analysis/deadlocks.h"
#include "analysis/naming.h"
#include "analysis/waiting.h"
#include "base/text.h"

#include <sys/param.h>

enum { MOST_PLACES = 10 };

/* ---- Locks ---- */

static int largest_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct place *)a)->value, ((const struct place *)b)->value);
}

static void write_top_places(yajl_gen json, const char *key, const struct list *by_mode) {
    struct list places = {0};
    for (size_t mode = 0; mode < LOCK_MODES; mode++)
        list_add_all(&places, by_mode[mode]);
    list_sort(&places, largest_first);
    json_integer(json, text_format("%sCount", key), (int64_t)places.count);
    places.count = places.count < MOST_PLACES ? places.count : MOST_PLACES;
    JSON_OBJECTS(json, key, &places, html_place);
}

/* Two classes may have one name. */
static const char *key_of(const struct lock_class *lock_class) {
    return text_format("%s %s:%u", lock_class->name, lock_class->file, lock_class->line);
}

static void write_lock_class(yajl_gen json, const struct lock_class *lock_class) {
    const struct lock_totals *totals = &lock_class->totals;
    struct contention contention = contention_of(lock_class);
    html_text(json, "name", lock_class->name);
    html_text(json, "key", key_of(lock_class));
    html_text(json, "type", lock_kind_name(lock_class->kind));
    json_integer(json, "count", lock_class->lock_count);
    if (!lock_class->has_only_waits || lock_class->is_condition) {
        json_integer(json, "locked", totals->locked);
        json_integer(json, "hold", totals->hold_ns);
    }
    json_integer(json, "contended", totals->contended);
    json_integer(json, "timedOut", totals->timed_out);
    json_integer(json, "wait", totals->wait_ns);
    json_integer(json, "longestWait", totals->longest_wait_ns);
    json_integer(json, "unheld", contention.unheld_ns);
    write_top_places(json, "blamed", contention.blamed);
    write_top_places(json, "waiters", contention.waiters);
    write_top_places(json, "holders", contention.holders);
}

static void write_holder(yajl_gen json, const struct holding *holding) {
    json_begin_object(json, "holder");
    html_text(json, "thread", thread_title(holding->thread));
    if (holding->claim) {
        struct place place = place_of_lock_use(holding->claim->path);
        html_line(json, &place);
    }
    json_end_object(json);
}

static void write_waiter(yajl_gen json, const struct thread *thread, const struct map *index) {
    const struct lock_claim *awaited = thread->awaited;
    struct place place = place_of_lock_use(awaited->path);
    struct list holdings = holdings_awaited_by(index, thread);
    json_begin_object(json, NULL);
    json_integer(json, "pid", thread->process->pid);
    json_bool(json, "wasKilled", thread->process->state == PROCESS_KILLED);
    html_text(json, "thread", thread_title(thread));
    html_text(json, "lock", lock_claim_text(awaited));
    html_text(json, "key", key_of(awaited->lock_class));
    html_line(json, &place);
    json_integer(json, "age", MAX(0, claim_age_ns(thread, awaited)));
    if (holdings.count)
        write_holder(json, holdings.items[0]);
    json_end_object(json);
}

/* A wait is counted when it ends, so these are in no counter. */
static void write_unfinished_waits(yajl_gen json, const struct model *model) {
    struct map index = index_holdings(model);
    json_begin_array(json, "waiters");
    LIST_EACH (const struct process, process, &model->processes)
        LIST_EACH (const struct thread, thread, &process->threads)
            if (thread_awaits_lock(thread))
                write_waiter(json, thread, &index);
    json_end_array(json);
}

/* ---- Elapsed time ---- */

static void write_line_time(yajl_gen json, const struct line_time *time) {
    html_text(json, "cause", cause_name(time->cause));
    html_text(json, "detail", time->detail);
    json_integer(json, "ns", time->ns);
    if (time->count && time->cause > PP_CAUSE_RUNNABLE)
        json_integer(json, "count", time->count);
    /* The line at which a thread waited for a processor is arbitrary, so it is left out. */
    if (time->cause != PP_CAUSE_RUNNABLE)
        html_place(json, &time->place);
}

static void write_thread_group(yajl_gen json, const struct thread_group *group) {
    struct list times = times_of_group(group);
    html_text(json, "start", start_text(group->start, group->origin));
    json_integer(json, "threads", group->thread_count);
    json_bool(json, "isIdle", group->is_idle);
    json_begin_object(json, "causes");
    for (size_t cause = 0; cause < PP_CAUSES; cause++)
        json_integer(json, cause_name(cause), group->wall_ns[cause]);
    json_end_object(json);
    json_begin_array(json, "times");
    LIST_EACH (struct line_time, time, &times) {
        struct list behind = line_times_ranked(&time->behind);
        behind.count = MIN(behind.count, MOST_PLACES);
        json_begin_object(json, NULL);
        write_line_time(json, time);
        JSON_OBJECTS(json, "behind", &behind, write_line_time);
        json_end_object(json);
    }
    json_end_array(json);
}

void html_waits(yajl_gen json, const struct model *model) {
    const struct lock_filter all = {0};
    struct list locks = ranked_lock_classes(model, &all), groups = ranked_thread_groups(model);
    struct list conditions = ranked_conditions(model, &all);
    list_add_all(&conditions, ranked_semaphores(model, &all));
    JSON_OBJECTS(json, "locks", &locks, write_lock_class);
    JSON_OBJECTS(json, "conditions", &conditions, write_lock_class);
    write_unfinished_waits(json, model);
    JSON_OBJECTS(json, "threadGroups", &groups, write_thread_group);
}
