/* Threads: where each is, what it holds, and what it waits for. */
#include "model/merge.h"

#include "base/pool.h"
#include "base/text.h"

#include <sys/param.h>

struct thread_entry {
    uint64_t ref;
    struct thread *thread;
    const struct pp_thread *record;
    struct pp_thread first_reading;
};

struct thread *merge_thread_of(struct merge *merge, pp_ref node) {
    const struct pp_node *record = recording_get(merge->recording, node, PP_NODE);
    uint64_t ref = record ? record->thread : 0;
    const struct thread_entry *entry = map_find(&merge->threads, &ref, sizeof ref);
    return entry ? entry->thread : NULL;
}

bool merge_selects_node(struct merge *merge, pp_ref node) {
    return !merge->model->selection.thread || merge_thread_of(merge, node);
}

/* A thread's time reaches its nodes only at its next call or return. */
static void charge_open_interval(struct merge *merge, struct thread *thread,
                                 const struct pp_frame *frames, uint32_t depth,
                                 pp_ticks timed_until) {
    const struct recording *recording = merge->recording;
    if (!(recording->header.counting & PP_WORD_TIME) || !timed_until ||
        timed_until >= recording->end)
        return;
    while (depth && (!frames[depth - 1].node || (frames[depth - 1].function & PP_FRAME_UNTIMED)))
        depth--;
    if (!depth)
        return;
    int64_t time_ns = recording_ns(recording, (int64_t)(recording->end - timed_until));
    merge_charge(merge, frames[depth - 1].node, COUNTER_CALL_TIME,
                 (struct amount){.value = time_ns});
    thread->time_ns += time_ns;
}

static void read_stack(struct merge *merge, struct thread *thread,
                       const struct pp_thread *reading) {
    const struct pp_stack *stack = recording_get(merge->recording, reading->stack, PP_STACK);
    if (!stack)
        return;
    struct pp_shadow shadow = stack->shadow;
    uint32_t depth =
        (uint32_t)RECORD_ITEMS(stack, frames, pp_shadow_depth(shadow.top, shadow.limit));
    struct path *path = merge->model->root;
    for (uint32_t i = 0; i < depth; i++)
        if (!pp_frame_is_hidden(stack->frames, i, depth, merge->recording->header.hold_gap))
            path =
                resolve_call(&merge->resolver, path, stack->frames[i].function & PP_FRAME_FUNCTION);
    thread->frames_missing = pp_shadow_depth(shadow.top, INT32_MAX) - depth;
    if (shadow.leaf & 1)
        path = resolve_call(&merge->resolver, path, shadow.leaf / 2);
    thread->stack = path->frame ? path : NULL;
    charge_open_interval(merge, thread, stack->frames, depth, reading->timed_until);
}

static struct lock_claim *new_claim(struct merge *merge, const struct pp_lock *lock, pp_ref use_ref,
                                    pp_ticks since) {
    const struct pp_lock_use *use = recording_get(merge->recording, use_ref, PP_LOCK_USE);
    struct lock_claim *claim = NEW(struct lock_claim);
    *claim = (struct lock_claim){
        .lock_class = resolve_lock_class(&merge->resolver, lock->name.lock_class),
        .name = resolve_lock_name(&merge->resolver, &lock->name),
        .address = lock->name.address,
        .kind = lock->kind,
        .owner = lock->owner,
        .mode = use && use->mode == PP_SHARED ? PP_SHARED : PP_EXCLUSIVE,
        .path = resolve_path(&merge->resolver, use ? use->node : 0),
        .since_ns = since ? MAX(0, recording_moment_ns(merge->recording, since)) : -1,
    };
    if (claim->kind == PP_LOCK_CONDITION)
        claim->mode = PP_CONDITION;
    return claim;
}

static int oldest_first(const void *left, const void *right) {
    const struct lock_claim *a = left, *b = right;
    return LARGER_FIRST(b->since_ns, a->since_ns);
}

static void read_held_locks(struct merge *merge, struct thread *thread, pp_ref ref) {
    const struct pp_held_locks *locks = recording_get(merge->recording, ref, PP_HELD_LOCKS);
    size_t count = locks ? RECORD_ITEMS(locks, entries, locks->count) : 0;
    for (size_t i = 0; i < count; i++) {
        struct pp_held held = locks->entries[i];
        const struct pp_lock *lock = recording_get(merge->recording, held.lock, PP_LOCK);
        if (!lock || (held.mode != PP_SHARED && lock->owner != thread->tid))
            continue;
        struct lock_claim *claim = new_claim(merge, lock, held.use, held.since);
        claim->mode = held.mode == PP_SHARED ? PP_SHARED : PP_EXCLUSIVE;
        list_add(&thread->held, claim);
    }
    list_sort(&thread->held, oldest_first);
}

static void add_thread(struct merge *merge, const struct pp_thread *record) {
    struct thread_entry entry = {recording_ref(merge->recording, record), NEW(struct thread),
                                 record, *record};
    const struct pp_thread *reading = &entry.first_reading;
    *entry.thread = (struct thread){
        .process = merge->process,
        .name = text_copy(reading->name, sizeof reading->name),
        .tid = reading->tid,
        .is_finished = reading->state != PP_THREAD_LIVE,
        .thread_count = (int64_t)reading->thread_count,
        .events_dropped = (int64_t)reading->events_dropped,
    };
    if (!selects_thread(&merge->model->selection, entry.thread->name, reading->tid))
        return;
    MAP_INTERN(&merge->threads, &entry, thread);
    list_add(&merge->process->threads, entry.thread);
}

static void read_state(struct merge *merge, struct thread *thread,
                       const struct pp_thread *reading) {
    read_stack(merge, thread, reading);
    read_held_locks(merge, thread, reading->held_locks);
    const struct pp_lock *awaited = recording_get(merge->recording, reading->awaited, PP_LOCK);
    if (awaited)
        thread->awaited = new_claim(merge, awaited, reading->awaited_use, reading->waiting_since);
    const struct path *path = thread->stack;
    while (path && path->depth > 1)
        path = path->parent;
    thread->start = path ? path->frame->function : NULL;
}

static bool is_still_blocked(const struct thread_entry *entry) {
    const struct pp_thread *before = &entry->first_reading, *now = entry->record;
    return entry->thread->awaited && !before->wait_is_timed && now->awaited == before->awaited &&
           now->waiting_since == before->waiting_since;
}

/* Every wait is read before and after all the held locks. Threads whose wait has not changed were
   thus all waiting at one moment, with just those locks, however a running process moves. */
void merge_threads(struct merge *merge) {
    LIST_EACH (const struct pp_thread, record, &merge->recording->records[PP_THREAD])
        add_thread(merge, record);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    LIST_EACH (struct thread_entry, entry, &merge->threads.entries)
        if (!entry->thread->is_finished)
            read_state(merge, entry->thread, &entry->first_reading);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    LIST_EACH (struct thread_entry, entry, &merge->threads.entries)
        entry->thread->is_blocked = is_still_blocked(entry);
}
