/* Elapsed time by thread, path and cause. */
#include "model/merge.h"

#include "base/pool.h"

#include <sys/param.h>

/* One thread's time at one path for one cause. */
struct piece {
    uint64_t ref; /* of its record, or 0 */
    struct activity_at activity;
    const struct lock_class *lock_class;
    int64_t ns, count;
    struct wall_time *merged;
};

struct thread_pieces {
    const struct thread *thread;
    struct list pieces;
};

struct wall {
    struct merge *merge;
    struct map pieces;    /* struct piece, by the pp_ref of its record */
    struct map by_thread; /* struct thread_pieces */
};

static struct list *pieces_of(struct wall *wall, const struct thread *thread) {
    struct thread_pieces blank = {thread, .pieces.pool = wall->merge->recording->pool};
    return &((struct thread_pieces *)MAP_INTERN(&wall->by_thread, &blank, pieces))->pieces;
}

static struct piece *new_piece(const struct wall *wall, struct piece piece) {
    return memcpy(pool_alloc(wall->merge->recording->pool, sizeof piece), &piece, sizeof piece);
}

static const struct lock_class *class_in(struct merge *merge, pp_ref detail) {
    return recording_get(merge->recording, detail, PP_LOCK_CLASS)
               ? resolve_lock_class(&merge->resolver, detail)
               : NULL;
}

static void add_record(struct wall *wall, pp_ref ref, struct pp_wall_time time) {
    struct merge *merge = wall->merge;
    const struct thread *thread = merge_thread_of(merge, time.node);
    if (time.waiter || (int64_t)time.ns <= 0 || !thread)
        return;
    struct piece piece = {ref,
                          resolve_activity(&merge->resolver, time.node, time.cause, time.detail),
                          class_in(merge, time.detail),
                          (int64_t)time.ns,
                          (int64_t)time.count,
                          NULL};
    list_add(pieces_of(wall, thread), MAP_INTERN(&wall->pieces, &piece, activity));
}

static bool is_wait(const struct piece *piece) {
    return piece->activity.cause > PP_CAUSE_RUNNABLE;
}

/* Moves the delay between being woken and running from each wait to `runnable`. A thread cannot
   measure that delay, but the kernel knows its total, which is divided equally among the
   wake-ups. */
static void set_wake_up_delay_apart(struct wall *wall, struct list *pieces, int64_t run_queue_ns) {
    int64_t delay_ns = run_queue_ns, wake_ups = 0;
    size_t count = pieces->count;
    LIST_EACH (const struct piece, piece, pieces) {
        delay_ns -= piece->activity.cause == PP_CAUSE_RUNNABLE ? piece->ns : 0;
        wake_ups += is_wait(piece) ? piece->count : 0;
    }
    for (size_t i = 0; i < count && delay_ns > 0 && wake_ups > 0; i++) {
        struct piece *piece = pieces->items[i];
        if (!is_wait(piece) || piece->count <= 0)
            continue;
        int64_t ns = whole_number((double)delay_ns * (double)piece->count / (double)wake_ups);
        ns = MIN(ns, piece->ns);
        piece->ns -= ns;
        delay_ns -= ns;
        wake_ups -= piece->count;
        struct activity_at runnable = {piece->activity.path,
                                       resolve_text(&wall->merge->resolver, ""), PP_CAUSE_RUNNABLE};
        list_add(pieces, new_piece(wall, (struct piece){.activity = runnable, .ns = ns}));
    }
}

static int shortest_mean_first(const void *left, const void *right) {
    const struct piece *a = left, *b = right;
    return LARGER_FIRST(b->ns / MAX(1, b->count), a->ns / MAX(1, a->count));
}

/* The runtime charges a wait only when it ends, so this adds the one still going on. A wait that
   may spin has already been charged as running, up to its last sample. */
static void add_open_wait(struct wall *wall, const struct thread_entry *entry,
                          struct list *pieces) {
    struct merge *merge = wall->merge;
    const struct recording *recording = merge->recording;
    const struct pp_open_wait *wait = &entry->first_reading.wait;
    const struct lock_claim *awaited = entry->thread->awaited;
    pp_ticks since = MAX(wait->since, recording->header.wall_since);
    if (awaited && (awaited->kind == PP_LOCK_SPINLOCK || awaited->kind == PP_LOCK_DECLARED))
        since = MAX(since, entry->first_reading.last_seen);
    if (!wait->since || entry->thread->is_finished || since >= recording->end ||
        !(recording->header.counting & PP_WORD_WALL) || recording->header.state == PP_EXITED)
        return;
    pp_ref node = wait->node ? wait->node : entry->first_reading.last_node;
    list_add(
        pieces,
        new_piece(wall, (struct piece){
                            0, resolve_activity(&merge->resolver, node, wait->cause, wait->detail),
                            class_in(merge, wait->detail),
                            recording_ns(recording, (int64_t)(recording->end - since)), 1, NULL}));
}

static bool waits_for_work(struct activity_at activity) {
    static const char *const details[] = {"accept", "accept4", "until a signal"};
    for (size_t i = 0; i < sizeof details / sizeof *details; i++)
        if (strcmp(activity.detail, details[i]) == 0)
            return true;
    return activity.cause == PP_CAUSE_CONDITION || activity.cause == PP_CAUSE_SEMAPHORE ||
           activity.cause == PP_CAUSE_FUTEX || activity.cause == PP_CAUSE_POLL;
}

/* An idle thread is a pool's worker that had almost nothing to do. The main thread never counts as
   one. */
static bool is_idle(const struct thread *thread, const struct list *pieces) {
    enum { MOST_WORK = 100 /* a hundredth */ };
    int64_t total_ns = 0, work_ns = 0;
    LIST_EACH (const struct piece, piece, pieces) {
        total_ns += piece->ns;
        if (!waits_for_work(piece->activity) && piece->activity.cause != PP_CAUSE_RUNNABLE)
            work_ns += piece->ns;
    }
    return thread->tid != thread->process->pid && work_ns < total_ns / MOST_WORK;
}

static struct thread_group *group_of(struct model *model, const struct thread *thread,
                                     const struct list *pieces) {
    struct thread_group wanted = {thread->start, std_thread_origin(thread),
                                  .is_idle = is_idle(thread, pieces)};
    return MAP_INTERN(&model->thread_groups, &wanted, thread_count);
}

static void merge_piece(struct merge *merge, struct thread *thread, struct thread_group *group,
                        struct piece *piece) {
    struct model *model = merge->model;
    size_t known = model->wall_times.entries.count;
    struct wall_time wanted = {group, piece->activity, .lock_class = piece->lock_class};
    struct wall_time *time = piece->merged = MAP_INTERN(&model->wall_times, &wanted, lock_class);
    if (model->wall_times.entries.count > known)
        list_add(&group->times, time);
    time->ns += piece->ns;
    time->count += piece->count;
    thread->wall_ns[piece->activity.cause] += piece->ns;
    group->wall_ns[piece->activity.cause] += piece->ns;
    charge_path(model, resolve_wall_path(&merge->resolver, piece->activity), merge->process,
                COUNTER_WALL_TIME, (struct amount){piece->count, piece->ns, 0});
}

static void merge_thread(struct wall *wall, const struct thread_entry *entry) {
    struct list *pieces = pieces_of(wall, entry->thread);
    list_sort(pieces, shortest_mean_first);
    set_wake_up_delay_apart(wall, pieces, (int64_t)entry->first_reading.run_queue_ns);
    add_open_wait(wall, entry, pieces);
    if (!pieces->count)
        return;
    struct thread_group *group = group_of(wall->merge->model, entry->thread, pieces);
    group->thread_count += entry->thread->thread_count;
    LIST_EACH (struct piece, piece, pieces)
        if (piece->ns > 0)
            merge_piece(wall->merge, entry->thread, group, piece);
}

static void merge_time_behind(struct wall *wall, struct pp_wall_time record) {
    struct model *model = wall->merge->model;
    uint64_t waiter = record.waiter;
    const struct piece *wait = map_find(&wall->pieces, &waiter, sizeof waiter);
    if (!wait || !wait->merged || (int64_t)record.ns <= 0)
        return;
    size_t known = model->times_behind.entries.count;
    struct time_behind wanted = {wait->merged,
                                 .activity = resolve_activity(&wall->merge->resolver, record.node,
                                                              record.cause, record.detail)};
    struct time_behind *behind = MAP_INTERN(&model->times_behind, &wanted, ns);
    if (model->times_behind.entries.count > known)
        list_add(&wait->merged->behind, behind);
    behind->ns += (int64_t)record.ns;
}

void read_wall_times(struct merge *merge) {
    const struct list *records = &merge->recording->records[PP_WALL_TIME];
    merge->wall_times =
        pool_alloc(merge->recording->pool, records->count * sizeof *merge->wall_times);
    LIST_EACH (const struct pp_wall_time, record, records)
        merge->wall_times[record_at] = *record;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void merge_wall(struct merge *merge) {
    const struct list *records = &merge->recording->records[PP_WALL_TIME];
    struct map empty = {.entries.pool = merge->recording->pool};
    struct wall wall = {merge, empty, empty};
    if (!(merge->process->words & PP_WORD_WALL))
        return;
    LIST_EACH (const struct pp_wall_time, record, records)
        add_record(&wall, recording_ref(merge->recording, record), merge->wall_times[record_at]);
    LIST_EACH (const struct thread_entry, entry, &merge->threads.entries)
        merge_thread(&wall, entry);
    for (size_t i = 0; i < records->count; i++)
        merge_time_behind(&wall, merge->wall_times[i]);
}
