#include "model/shared_locks.h"

#include "base/pool.h"

struct blocking_hold {
    struct path *path;
    enum pp_lock_mode mode;
    int64_t weight;
};

/* One process's part in a class of process-shared locks. */
struct shared_lock {
    uint64_t class_ref;

    struct process *process;
    struct lock_class *lock_class;
    uint64_t address; /* of the lock that it waited for longest */
    pp_ticks longest_wait;
    int32_t seen_holder;
    int64_t unblamed_ns;
    struct list holds; /* struct blocking_hold */
};

static void note_lock(struct merge *merge, struct map *shared, const struct pp_lock *lock) {
    struct shared_lock blank = {lock->name.lock_class, .process = merge->process};
    struct shared_lock *part = MAP_INTERN(shared, &blank, process);
    part->lock_class = resolve_lock_class(&merge->resolver, lock->name.lock_class);
    if (part->address && lock->totals.wait <= part->longest_wait)
        return;
    part->address = lock->name.address;
    part->longest_wait = lock->totals.wait;
    part->seen_holder = lock->seen_holder;
}

void note_shared_locks(struct merge *merge) {
    const struct recording *recording = merge->recording;
    struct map shared = {.entries.pool = recording->pool};
    LIST_EACH (const struct pp_lock, lock, &recording->records[PP_LOCK])
        if ((lock->flags & (PP_LOCK_PROCESS_SHARED | PP_LOCK_ROBUST)) &&
            lock->kind != PP_LOCK_SEMAPHORE && (lock->totals.wait || lock->handed_over))
            note_lock(merge, &shared, lock);
    LIST_EACH (const struct pp_lock_use, use, &recording->records[PP_LOCK_USE]) {
        uint64_t class_ref = use->lock_class;
        struct shared_lock *part = map_find(&shared, &class_ref, sizeof class_ref);
        if (!part || use->mode >= PP_CONDITION)
            continue;
        part->unblamed_ns += recording_ns(recording, (int64_t)(use->wait - use->blame));
        struct blocking_hold hold = {NULL, use->mode, (int64_t)use->blocking};
        if (hold.weight > 0 && merge_selects_node(merge, use->node)) {
            hold.path = resolve_path(&merge->resolver, use->node);
            list_add(&part->holds, POOL_COPY(hold));
        }
    }
    LIST_EACH (const struct shared_lock, part, &shared.entries)
        list_add(&merge->model->shared_locks, POOL_COPY(*part));
}

bool ran_together(const struct process *process, const struct process *other) {
    int64_t head_start_ns = other->started_realtime_ns - process->started_realtime_ns;
    /* It may have run past its last recorded event. */
    bool may_go_on = process->state == PROCESS_KILLED;
    bool other_may_go_on = other->state == PROCESS_KILLED;
    return process->host == other->host && (head_start_ns <= process->duration_ns || may_go_on) &&
           (-head_start_ns <= other->duration_ns || other_may_go_on);
}

static bool has_thread(const struct process *process, int32_t tid) {
    LIST_EACH (const struct thread, thread, &process->threads)
        if (thread->tid == tid)
            return true;
    return false;
}

static bool is_other_side(const struct shared_lock *waiter, const struct shared_lock *holder) {
    return holder->holds.count && waiter->process != holder->process &&
           ran_together(waiter->process, holder->process) &&
           (waiter->lock_class == holder->lock_class || waiter->address == holder->address ||
            (may_be_same_lock(waiter->address, holder->address) &&
             has_thread(holder->process, waiter->seen_holder)));
}

static void blame(struct model *model, const struct shared_lock *waiter,
                  const struct shared_lock *holder, double ns_per_weight) {
    LIST_EACH (const struct blocking_hold, hold, &holder->holds) {
        int64_t ns = whole_number(ns_per_weight * (double)hold->weight);
        lock_use_at(model, waiter->lock_class, hold->path, hold->mode)->blame_ns += ns;
        charge_path(model, hold->path, holder->process, COUNTER_LOCK_BLAME,
                    (struct amount){.value = ns});
    }
}

void blame_other_processes(struct model *model) {
    LIST_EACH (const struct shared_lock, waiter, &model->shared_locks) {
        double weight = 0;
        if (waiter->unblamed_ns <= 0)
            continue;
        LIST_EACH (const struct shared_lock, holder, &model->shared_locks)
            if (is_other_side(waiter, holder))
                LIST_EACH (const struct blocking_hold, hold, &holder->holds)
                    weight += (double)hold->weight;
        LIST_EACH (const struct shared_lock, holder, &model->shared_locks)
            if (is_other_side(waiter, holder))
                blame(model, waiter, holder, (double)waiter->unblamed_ns / weight);
    }
}
