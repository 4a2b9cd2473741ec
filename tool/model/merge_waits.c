/* Reads the wait that each thread was in, as the runtime recorded it. */
#include "model/merge.h"

#include "base/pool.h"
#include "base/text.h"

#include <sys/param.h>

/* A wait can name the thread that it is for by its id, its thread pointer, or the address of an
   initialiser that it runs. These values never collide, so one index holds them all. */
struct known_by {
    uint64_t key;
    const struct thread *thread;
};

static struct map index_live_threads(const struct merge *merge) {
    struct map index = {.entries.pool = merge->recording->pool};
    LIST_EACH (const struct thread_entry, entry, &merge->threads.entries) {
        const struct recorded_thread *reading = &entry->first_reading;
        uint64_t keys[3 + PP_MOST_INITIALIZERS] = {
            (uint32_t)reading->tid, (uint32_t)reading->tid_before_fork, reading->thread_pointer};
        memcpy(keys + 3, reading->initializing, sizeof reading->initializing);
        for (size_t i = 0; i < sizeof keys / sizeof *keys && reading->is_live; i++)
            if (keys[i])
                MAP_INTERN(&index, (&(struct known_by){keys[i], entry->thread}), thread);
    }
    return index;
}

static const struct thread *thread_known_by(const struct map *index, uint64_t key) {
    const struct known_by *known = map_find(index, &key, sizeof key);
    return known ? known->thread : NULL;
}

static bool sees_every_thread(const struct merge *merge) {
    return !merge->model->selection.thread && !merge->recording->header.unseen_threads &&
           !merge->process->losses[PP_LOSS_THREADS];
}

/* Whether a thread that is gone may have been running at `moment`. A record that a later thread has
   taken over no longer says whose it was. */
static bool may_have_lived_at(const struct merge *merge, int32_t tid, pp_ticks moment) {
    LIST_EACH (const struct thread_entry, entry, &merge->threads.entries) {
        const struct recorded_thread *other = &entry->first_reading;
        if (other->tid == tid ? other->ended >= moment
                              : other->thread_count > 1 && other->started >= moment)
            return true;
    }
    return false;
}

/* An rwlock does not name its readers, but one that ended while it held the lock left a problem.
   Returns that thread's id, or 0. */
static int32_t ended_reader(const struct merge *merge, const struct pp_lock *lock) {
    LIST_EACH (const struct pp_problem, problem, &merge->recording->records[PP_PROBLEM])
        if (problem->kind == PP_EXIT_LOCKED && RECORD_ITEMS(problem, steps, problem->step_count) &&
            problem->steps[0].lock.address == lock->name.address)
            return problem->tid;
    return 0;
}

/* If the lock has no recorded owner, the thread that held it when the wait began still does, unless
   the lock has changed hands since. A release that comes before the waiter sleeps leaves no mark,
   though, so a holder that ran on may have let go. */
static void find_holder(const struct merge *merge, const struct map *index, struct wait *wait,
                        const struct pp_lock *lock, int32_t owner,
                        const struct recorded_thread *reading) {
    bool is_unchanged = reading->shows_every_wait && lock->handed_over < reading->wait.since;
    int32_t holder = owner ? owner : is_unchanged ? reading->awaited_holder : 0;
    wait->holder_tid = wait->is_shared && !owner ? reading->awaited_holder : holder;
    wait->holder_is_gone = holder && !wait->is_shared && !(lock->flags & PP_LOCK_ROBUST) &&
                           sees_every_thread(merge) && !thread_known_by(index, (uint32_t)holder) &&
                           (owner || !may_have_lived_at(merge, holder, reading->wait.since));
}

/* Returns whether a wake-up may be on its way. A condition's waiter that has surely been signalled
   is waiting for the mutex. */
static bool describe_lock_wait(struct merge *merge, const struct map *index, struct thread *thread,
                               const struct recorded_thread *reading) {
    struct wait *wait = thread->wait;
    const struct pp_lock *lock = recording_get(merge->recording, reading->awaited, PP_LOCK);
    if (!lock)
        return true;
    struct lock_claim *claim =
        new_lock_claim(merge, lock, reading->awaited_use, reading->wait.since);
    claim->first_owner = reading->awaited_holder;
    thread->awaited = claim;
    wait->path = claim->path;
    wait->address = claim->address;
    wait->detail = claim->lock_class->name;
    if (lock->kind == PP_LOCK_SEMAPHORE) {
        wait->kind = WAIT_SEMAPHORE;
        return true;
    }
    if (lock->kind != PP_LOCK_CONDITION) {
        wait->kind = WAIT_LOCK;
        wait->cause = PP_CAUSE_LOCK;
        int32_t reader =
            lock->readers && claim->mode == PP_EXCLUSIVE ? ended_reader(merge, lock) : 0;
        find_holder(merge, index, wait, lock, reader ? reader : lock->owner, reading);
        return !wait->holder_tid && !(lock->readers && claim->mode == PP_EXCLUSIVE);
    }
    uint32_t signalled = (uint16_t)lock->queue;
    wait->kind = WAIT_CONDITION;
    wait->cause = PP_CAUSE_CONDITION;
    if (reading->shows_every_wait && signalled && signalled >= lock->readers) {
        wait->kind = WAIT_LOCK;
        wait->address = reading->wait.subject;
        wait->name = text_format("the mutex of %s", claim->name);
    }
    return signalled;
}

/* Returns whether a wake-up may be on its way. */
static bool describe_wait(struct merge *merge, const struct map *index, struct thread *thread,
                          const struct recorded_thread *reading) {
    const struct pp_open_wait *open = &reading->wait;
    struct activity_at activity =
        resolve_activity(&merge->resolver, open->node, open->cause, open->detail);
    struct wait *wait = thread->wait = NEW(struct wait);
    *wait = (struct wait){.cause = activity.cause,
                          .detail = activity.detail,
                          .path = open->node ? activity.path : NULL,
                          .since_ns = MAX(0, recording_moment_ns(merge->recording, open->since)),
                          .is_timed = open->is_timed,
                          .is_shared = open->is_shared};
    if (open->awaits == PP_AWAITS_LOCK)
        return describe_lock_wait(merge, index, thread, reading);
    if (open->awaits == PP_AWAITS_OUTSIDE || open->awaits > PP_AWAITS_INITIALIZER)
        return true;
    wait->address = open->subject;
    wait->holder = thread_known_by(index, open->subject);
    wait->kind = open->awaits == PP_AWAITS_THREAD ? WAIT_THREAD : WAIT_INITIALIZER;
    wait->name = open->awaits == PP_AWAITS_ONCE     ? "a once routine"
                 : open->awaits != PP_AWAITS_THREAD ? "a static variable's initialiser"
                 : wait->holder ? text_format("the end of thread %d", wait->holder->tid)
                                : "the end of a thread";
    return !wait->holder;
}

void merge_recorded_waits(struct merge *merge) {
    struct process *process = merge->process;
    struct map index = index_live_threads(merge);
    /* A process that ran to its exit had a thread awake. */
    process->is_all_asleep = sees_every_thread(merge) && index.entries.count &&
                             process->state != PROCESS_EXITED && process->state != PROCESS_REPLACED;
    process->may_catch_signals = true;
    LIST_EACH (struct thread_entry, entry, &merge->threads.entries) {
        const struct recorded_thread *reading = &entry->first_reading;
        if (!reading->is_live)
            continue;
        bool may_wake =
            !reading->wait.since || describe_wait(merge, &index, entry->thread, reading);
        process->is_all_asleep &= !may_wake && reading->shows_every_wait;
    }
}
