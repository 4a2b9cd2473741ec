#include "analysis/deadlocks.h"

#include "base/pool.h"

struct held_lock {
    uint64_t address;
    struct list holdings;
    size_t cleared;               /* how many of them are known to lead to no further cycle */
    struct holding queued_writer; /* one that has long been waiting, if any */
};

static struct held_lock *lock_of(const struct map *by_lock, const struct lock_claim *claim) {
    return map_find(by_lock, &claim->address, sizeof claim->address);
}

struct map holdings_by_lock(const struct process *process) {
    struct map by_lock = {0};
    LIST_EACH (const struct thread, thread, &process->threads)
        LIST_EACH (const struct lock_claim, claim, &thread->held) {
            struct held_lock wanted = {.address = claim->address};
            struct held_lock *lock = MAP_INTERN(&by_lock, &wanted, holdings);
            struct holding *holding = NEW(struct holding);
            *holding = (struct holding){thread, claim};
            list_add(&lock->holdings, holding);
        }
    return by_lock;
}

struct list holdings_of(const struct map *by_lock, const struct lock_claim *claim) {
    const struct held_lock *lock = lock_of(by_lock, claim);
    return lock ? lock->holdings : (struct list){0};
}

/* Asking again for a lock that it holds stops a thread only for some kinds of lock. */
static bool blocks_itself(const struct lock_claim *held) {
    if (held->kind == PP_LOCK_RWLOCK)
        return held->mode == PP_SHARED;
    return held->kind != PP_LOCK_RECURSIVE && held->kind != PP_LOCK_ERRORCHECK;
}

static bool has_waited_long(const struct thread *thread) {
    return thread->process->duration_ns - thread->awaited->since_ns >= NS_PER_SECOND;
}

static bool is_stuck(const struct thread *thread) {
    const struct lock_claim *awaited = thread->awaited;
    if (!thread->is_blocked || awaited->mode == PP_CONDITION)
        return false;
    /* A snapshot is copied while threads move, so only an old wait is surely of one moment. */
    if (thread->process->state == PROCESS_SNAPSHOT && !has_waited_long(thread))
        return false;
    LIST_EACH (const struct lock_claim, held, &thread->held) {
        bool wait_is_over = awaited->since_ns >= 0 && held->since_ns > awaited->since_ns;
        if (wait_is_over || (held->address == awaited->address && !blocks_itself(held)))
            return false;
    }
    return true;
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
    struct held_lock *lock = lock_of(&search->locks, thread->awaited);
    for (; lock && lock->cleared < lock->holdings.count; lock->cleared++) {
        const struct holding *holding = lock->holdings.items[lock->cleared];
        /* Readers stop a reader only through a writer that the lock prefers. It takes a long wait
           to tell that from a reader that is about to wake. */
        if (holding->claim->mode == PP_SHARED && thread->awaited->mode == PP_SHARED)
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

struct list find_deadlocks(const struct process *process) {
    struct search search = {.locks = holdings_by_lock(process)};
    LIST_EACH (const struct thread, thread, &process->threads) {
        struct held_lock *lock = is_stuck(thread) ? lock_of(&search.locks, thread->awaited) : NULL;
        if (!lock)
            continue;
        struct vertex vertex = {.thread = thread};
        MAP_INTERN(&search.vertices, &vertex, mark);
        if (thread->awaited->mode == PP_EXCLUSIVE && has_waited_long(thread))
            lock->queued_writer = (struct holding){thread, thread->awaited};
    }
    LIST_EACH (struct vertex, vertex, &search.vertices.entries)
        if (vertex->mark == UNVISITED)
            search_from(&search, vertex);
    return search.cycles;
}
