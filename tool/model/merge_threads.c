/* Threads: where each is, what it holds, and what it waits for. */
#include "model/merge.h"

#include "base/pool.h"
#include "base/text.h"

#include <sys/param.h>

struct thread *merge_thread_at(struct merge *merge, pp_ref thread) {
    if (!merge->last_found || merge->last_found->ref != thread)
        merge->last_found = map_find(&merge->threads, &(uint64_t){thread}, sizeof(uint64_t));
    return merge->last_found ? merge->last_found->thread : NULL;
}

struct thread *merge_thread_of(struct merge *merge, pp_ref node) {
    const struct pp_node *record = recording_get(merge->recording, node, PP_NODE);
    return record ? merge_thread_at(merge, record->thread) : NULL;
}

bool merge_selects_node(struct merge *merge, pp_ref node) {
    return !merge->model->selection.thread || merge_thread_of(merge, node);
}

/* The runtime adds a thread's time to a node only at the next call or return. This adds the time
   since the last one. */
static void charge_open_interval(struct merge *merge, struct thread *thread, pp_ref node,
                                 pp_ticks timed_until) {
    const struct recording *recording = merge->recording;
    if (!(recording->header.counting & PP_WORD_TIME) || !node || !timed_until ||
        timed_until >= recording->end)
        return;
    int64_t time_ns = recording_ns(recording, (int64_t)(recording->end - timed_until));
    merge_charge(merge, node, COUNTER_CALL_TIME, (struct amount){.value = time_ns});
    thread->time_ns += time_ns;
}

static void place_thread(struct thread *thread, enum stack_source source, const struct path *path) {
    thread->stack_source = source;
    thread->stack = path;
}

static void read_stack(struct merge *merge, struct thread *thread,
                       const struct recorded_thread *reading) {
    struct recorded_calls calls = recording_calls(merge->recording, reading->calls);
    charge_open_interval(merge, thread, calls.timed_node, reading->timed_until);
    if (thread->wait && thread->wait->path && !reading->calls_are_whole) {
        place_thread(thread, STACK_OF_WAIT, thread->wait->path);
    } else if (calls.count || reading->calls_are_whole) {
        struct path *path = merge->model->root;
        for (size_t i = 0; i < calls.count; i++)
            path = resolve_call(&merge->resolver, path, calls.functions[i]);
        place_thread(thread, STACK_OF_PROBES, path->frame ? path : NULL);
        thread->frames_missing = calls.missing;
    } else if (reading->last_node) {
        place_thread(thread, STACK_LAST_SEEN, resolve_path(&merge->resolver, reading->last_node));
        thread->last_seen_ns = recording_moment_ns(merge->recording, reading->last_seen);
    }
}

struct lock_claim *new_lock_claim(struct merge *merge, const struct pp_lock *lock, pp_ref use_ref,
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
    if (claim->kind == PP_LOCK_CONDITION || claim->kind == PP_LOCK_SEMAPHORE)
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
        struct lock_claim *claim = new_lock_claim(merge, lock, held.use, held.since);
        claim->mode = held.mode == PP_SHARED ? PP_SHARED : PP_EXCLUSIVE;
        list_add(&thread->held, claim);
    }
    list_sort(&thread->held, oldest_first);
}

/* libstdc++ starts each std::thread in one routine of its own, which calls the user's through a few
   templates. Its library is mostly stripped, so the routine has no name. */
static bool is_std_thread_routine(const struct frame *frame) {
    return text_matches(frame->function->name, "*execute_native_thread_routine*") ||
           text_matches(frame->function->name, "std::__*::__thread_proxy*") ||
           ((frame->flags & FRAME_UNNAMED) && frame->module &&
            text_matches(frame->module->path, "*/lib*c++.so*"));
}

/* The outermost function that is neither a library's nameless code nor the standard library's. */
static const struct function *callable_on(const struct path *path) {
    const struct function *callable = NULL;
    for (; path->frame; path = path->parent) {
        const struct frame *frame = path->frame;
        bool is_nameless = (frame->flags & FRAME_UNNAMED) && !(frame->flags & FRAME_IN_PROGRAM);
        bool is_no_code = !frame->module && !*frame->file; /* such as [paths with no room] */
        if ((frame->flags & FRAME_MARK) || is_no_code)
            callable = NULL;
        else if (!is_nameless && !frame_is_stdlib(frame) && !is_std_thread_routine(frame) &&
                 !text_matches(frame->function->name, "std::*"))
            callable = frame->function;
    }
    return callable;
}

/* If the start routine is a library's and tells the user nothing, the thread is named after the
   function that this routine called. */
static void describe_start(struct merge *merge, struct thread_entry *entry) {
    struct thread *thread = entry->thread;
    const struct recorded_thread *reading = &entry->first_reading;
    const struct frame *start = resolve_site_frame(&merge->resolver, reading->start);
    pp_ref node =
        reading->wait.since && reading->wait.node ? reading->wait.node : reading->last_node;
    thread->creator = reading->creator ? resolve_path(&merge->resolver, reading->creator) : NULL;
    /* The first thread runs main, even if it was last seen elsewhere or the program is stripped. */
    static const struct function programs_main = {"main", "", "", .name = "main"};
    if (thread->tid == merge->process->pid &&
        (!start || strcmp(start->function->name, programs_main.name) == 0 ||
         (start->flags & FRAME_UNNAMED && start->flags & FRAME_IN_PROGRAM))) {
        thread->start = &programs_main;
        return;
    }
    if (!start)
        return;
    thread->is_std_thread = is_std_thread_routine(start);
    bool is_nameless = (start->flags & FRAME_UNNAMED) && !(start->flags & FRAME_IN_PROGRAM);
    const struct function *callable = node && (thread->is_std_thread || is_nameless)
                                          ? callable_on(resolve_path(&merge->resolver, node))
                                          : NULL;
    thread->start = callable ? callable : start->function;
    entry->lacks_callable = thread->is_std_thread && !callable;
}

/* A std::thread may last have been seen in the library's code that runs after its callable. Any of
   its other paths then serves. */
static void describe_starts(struct merge *merge) {
    size_t lacking = 0;
    LIST_EACH (struct thread_entry, entry, &merge->threads.entries) {
        describe_start(merge, entry);
        lacking += entry->lacks_callable;
    }
    const struct list *nodes = &merge->recording->records[PP_NODE];
    for (size_t i = 0; lacking && i < nodes->count; i++) {
        const struct pp_node *node = nodes->items[i];
        struct thread_entry *entry =
            map_find(&merge->threads, &(uint64_t){node->thread}, sizeof(uint64_t));
        if (!entry || !entry->lacks_callable)
            continue;
        const struct function *callable =
            callable_on(resolve_path(&merge->resolver, recording_ref(merge->recording, node)));
        if (callable) {
            entry->thread->start = callable;
            entry->lacks_callable = false;
            lacking--;
        }
    }
}

static void add_thread(struct merge *merge, const void *record) {
    struct thread_entry entry = {recording_ref(merge->recording, record), NEW(struct thread),
                                 record,
                                 .first_reading = recording_thread(merge->recording, record)};
    const struct recorded_thread *reading = &entry.first_reading;
    *entry.thread = (struct thread){
        .process = merge->process,
        .name = text_copy(reading->name, sizeof reading->name),
        .tid = reading->tid,
        .is_finished = !reading->is_live,
        .thread_count = (int64_t)reading->thread_count,
        .events_dropped = (int64_t)reading->events_dropped,
    };
    if (!selects_thread(&merge->model->selection, entry.thread->name, reading->tid))
        return;
    MAP_INTERN(&merge->threads, &entry, thread);
    list_add(&merge->process->threads, entry.thread);
}

void read_threads(struct merge *merge) {
    LIST_EACH (const void, record, &merge->recording->records[PP_THREAD])
        add_thread(merge, record);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* NULL if the path is unknown, or starts with a gap. */
static const struct function *outermost_function(const struct path *path) {
    while (path && path->depth > 1)
        path = path->parent;
    return path && !(path->frame->flags & FRAME_MARK) ? path->frame->function : NULL;
}

static bool is_still_blocked(const struct merge *merge, const struct thread_entry *entry) {
    const struct recorded_thread *before = &entry->first_reading;
    struct recorded_thread now = recording_thread(merge->recording, entry->record);
    return entry->thread->wait && !before->wait.is_timed && now.awaited == before->awaited &&
           now.wait.since == before->wait.since;
}

/* A running process keeps changing, so each wait is read both before and after all the held locks.
   The threads whose wait is the same both times were all waiting at one moment, holding just those
   locks. */
void merge_threads(struct merge *merge) {
    describe_starts(merge);
    merge_recorded_waits(merge);
    LIST_EACH (struct thread_entry, entry, &merge->threads.entries) {
        struct thread *thread = entry->thread;
        pp_ref last_node = entry->first_reading.last_node;
        if (!thread->is_finished) {
            read_held_locks(merge, thread, entry->first_reading.held_locks);
            read_stack(merge, thread, &entry->first_reading);
        }
        if (!thread->start && (thread->stack || last_node))
            thread->start = outermost_function(
                thread->stack ? thread->stack : resolve_path(&merge->resolver, last_node));
    }
    if (merge->recording->live_pid || merge->recording->core)
        merge_live_waits(merge);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    LIST_EACH (struct thread_entry, entry, &merge->threads.entries) {
        if (entry->first_reading.wait.since && !entry->thread->is_finished &&
            entry->first_reading.wait.awaits != PP_AWAITS_OUTSIDE)
            entry->thread->is_blocked = is_still_blocked(merge, entry);
        merge->process->is_all_asleep &= entry->thread->is_finished || entry->thread->is_blocked;
    }
}
