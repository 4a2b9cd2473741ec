#include "analysis/deadlocks.h"

#include "base/pool.h"
#include "model/shared_locks.h"

struct held_lock {
    const struct process *process;
    uint64_t address;
    struct list holdings;
    size_t cleared;               /* how many of them are known to lead to no further cycle */
    struct holding queued_writer; /* a writer that has waited long, if there is one */
};

static struct held_lock *lock_awaited_by(const struct map *index, const struct thread *thread) {
    struct held_lock wanted = {thread->process, .address = thread->wait->address};
    return MAP_FIND(index, &wanted, holdings);
}

static void add_holding(struct map *index, const struct process *process, uint64_t address,
                        struct holding holding) {
    struct held_lock wanted = {process, .address = address};
    struct held_lock *lock = MAP_INTERN(index, &wanted, holdings);
    list_add(&lock->holdings, POOL_COPY(holding));
}

static struct holding holding_elsewhere(const struct model *model, const struct thread *waiter) {
    LIST_EACH (const struct process, process, &model->processes) {
        if (process == waiter->process || !ran_together(process, waiter->process))
            continue;
        LIST_EACH (const struct thread, thread, &process->threads)
            if (thread->tid == waiter->wait->holder_tid)
                LIST_EACH (const struct lock_claim, held, &thread->held)
                    if (may_be_same_lock(held->address, waiter->wait->address))
                        return (struct holding){thread, held, held->name};
    }
    return (struct holding){0};
}

static void add_unrecorded_holding(struct map *index, const struct model *model,
                                   const struct thread *waiter) {
    const struct wait *wait = waiter->wait;
    struct holding holding = {wait->holder, NULL, wait->name ? wait->name : waiter->awaited->name};
    if (!holding.thread && wait->is_shared && wait->holder_tid)
        holding = holding_elsewhere(model, waiter);
    if (holding.thread)
        add_holding(index, waiter->process, wait->address, holding);
}

static bool awaits_holder(const struct thread *thread) {
    const struct wait *wait = thread->wait;
    return wait &&
           (wait->kind == WAIT_LOCK || wait->kind == WAIT_THREAD || wait->kind == WAIT_INITIALIZER);
}

struct map index_holdings(const struct model *model) {
    struct map index = {0};
    LIST_EACH (const struct process, process, &model->processes) {
        LIST_EACH (const struct thread, thread, &process->threads)
            LIST_EACH (const struct lock_claim, claim, &thread->held)
                add_holding(&index, process, claim->address,
                            (struct holding){thread, claim, claim->name});
        LIST_EACH (const struct thread, thread, &process->threads)
            if (awaits_holder(thread) && !lock_awaited_by(&index, thread))
                add_unrecorded_holding(&index, model, thread);
    }
    return index;
}

struct list holdings_awaited_by(const struct map *index, const struct thread *thread) {
    const struct held_lock *lock = awaits_holder(thread) ? lock_awaited_by(index, thread) : NULL;
    return lock ? lock->holdings : (struct list){0};
}

/* Asking again for a lock that it holds stops a thread only for some kinds of lock. */
static bool blocks_itself(const struct lock_claim *held) {
    if (held->kind == PP_LOCK_RWLOCK)
        return held->mode == PP_SHARED;
    return held->kind != PP_LOCK_RECURSIVE && held->kind != PP_LOCK_ERRORCHECK;
}

/* A wait that was found through /proc has no age, but the thread is known not to have run. */
static bool has_waited_long(const struct thread *thread) {
    return wait_age_ns(thread) < 0 || wait_age_ns(thread) >= NS_PER_SECOND;
}

bool waits_indefinitely(const struct thread *thread) {
    const struct wait *wait = thread->wait;
    enum process_state state = thread->process->state;
    if (!thread->is_blocked || wait->kind == WAIT_OUTSIDE)
        return false;
    /* Threads keep running while a snapshot is copied, and running processes are read one after
       another. So only a long wait is sure to have overlapped with the others. */
    if ((state == PROCESS_SNAPSHOT || (state == PROCESS_RUNNING && wait->is_shared)) &&
        !has_waited_long(thread))
        return false;
    /* libc refuses to join the caller. */
    if (wait->kind == WAIT_THREAD && wait->holder == thread)
        return false;
    LIST_EACH (const struct lock_claim, held, &thread->held) {
        bool wait_is_over = wait->since_ns >= 0 && held->since_ns > wait->since_ns;
        if (wait_is_over ||
            (held->address == wait->address && (wait->name || !blocks_itself(held))))
            return false;
    }
    return true;
}

static enum pp_lock_mode awaited_mode(const struct thread *thread) {
    return thread->awaited ? thread->awaited->mode : PP_EXCLUSIVE;
}

struct vertex {
    const struct thread *thread;
    enum { UNVISITED, ON_TRAIL, CLEARED } mark;
    const struct holding *reached_by;
};

struct search {
    struct map locks, vertices;
    struct list trail; /* struct vertex */
    struct list cycles;
};

/* The holding's thread, if it is stuck and may still be part of a cycle. */
static struct vertex *open_vertex(const struct search *search, const struct holding *holding) {
    struct vertex wanted = {.thread = holding->thread};
    struct vertex *vertex = MAP_FIND(&search->vertices, &wanted, mark);
    return vertex && vertex->mark != CLEARED ? vertex : NULL;
}

static const struct holding *next_blocker(const struct search *search,
                                          const struct thread *thread) {
    struct held_lock *lock = lock_awaited_by(&search->locks, thread);
    for (; lock && lock->cleared < lock->holdings.count; lock->cleared++) {
        const struct holding *holding = lock->holdings.items[lock->cleared];
        /* Readers block another reader only if a writer is queued and the lock prefers writers. A
           short wait may just be a reader that is about to wake, so only a long one counts. */
        if (holding->claim && holding->claim->mode == PP_SHARED &&
            awaited_mode(thread) == PP_SHARED)
            return has_waited_long(thread) && open_vertex(search, &lock->queued_writer)
                       ? &lock->queued_writer
                       : NULL;
        if (open_vertex(search, holding))
            return holding;
    }
    return NULL;
}

/* Takes the end of the trail, from `first` on, as a cycle. */
static void close_cycle(struct search *search, const struct vertex *first) {
    size_t start = search->trail.count - 1;
    while (search->trail.items[start] != first)
        start--;
    struct list *cycle = NEW(struct list);
    for (size_t i = start; i < search->trail.count; i++) {
        struct vertex *vertex = search->trail.items[i];
        vertex->mark = CLEARED;
        list_add(cycle, vertex->reached_by);
    }
    search->trail.count = start;
    list_add(&search->cycles, cycle);
}

static void search_from(struct search *search, struct vertex *start) {
    list_add(&search->trail, start);
    while (search->trail.count) {
        struct vertex *last = search->trail.items[search->trail.count - 1];
        last->mark = ON_TRAIL;
        const struct holding *blocker = next_blocker(search, last->thread);
        struct vertex *next = blocker ? open_vertex(search, blocker) : NULL;
        if (!next) {
            last->mark = CLEARED;
            search->trail.count--;
            continue;
        }
        next->reached_by = blocker;
        if (next->mark == ON_TRAIL)
            close_cycle(search, next);
        else
            list_add(&search->trail, next);
    }
}

static void add_vertex(struct search *search, const struct thread *thread) {
    struct held_lock *lock = awaits_holder(thread) && waits_indefinitely(thread)
                                 ? lock_awaited_by(&search->locks, thread)
                                 : NULL;
    if (!lock)
        return;
    struct vertex vertex = {.thread = thread};
    MAP_INTERN(&search->vertices, &vertex, mark);
    if (thread->awaited && thread->awaited->mode == PP_EXCLUSIVE && has_waited_long(thread))
        lock->queued_writer = (struct holding){thread, thread->awaited, thread->awaited->name};
}

struct list find_deadlocks(const struct model *model) {
    struct search search = {.locks = index_holdings(model)};
    LIST_EACH (const struct process, process, &model->processes)
        LIST_EACH (const struct thread, thread, &process->threads)
            add_vertex(&search, thread);
    LIST_EACH (struct vertex, vertex, &search.vertices.entries)
        if (vertex->mark == UNVISITED)
            search_from(&search, vertex);
    return search.cycles;
}
