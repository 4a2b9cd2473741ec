#include "locks/table.h"

#include "base/message.h"
#include "locks/naming.h"

enum { MOST_LOCKS = 2 << 20 };
enum { SEMAPHORE_SHARING = 2 }; /* the int of a sem_t that is 0 unless processes share it */

/* In place of a seal: the lock has no record yet, and the rest of its mark is its maker's tid. */
enum { MADE_SEAL = 1 << 30 };

static PP_PER_RECORDING struct pp_map locks;
static PP_PER_RECORDING uint32_t lock_count;

_Static_assert(offsetof(struct pp_lock, totals.locked) == PP_UNIT &&
                   offsetof(struct pp_lock, name) == 2 * PP_UNIT,
               "an uncontended hold touches one cache line");

/* ---- Finding a lock's record ---- */

/* A declared lock may start with one of libc's, at the same address. */
static uint64_t key_of(const void *address, enum pp_lock_family family) {
    return (uintptr_t)address ^ (family == PP_FAMILY_DECLARED ? 1ULL << 55 : 0);
}

static bool is_marked(const struct pp_lock *lock) {
    return pp_has_place_for_mark(pp_family_of(lock->kind)) && !lock->flags;
}

/* Whether MARK, found at LOCK's address, was made in this recording for a lock at another. */
static bool is_copied_mark(uint64_t mark, const struct pp_lock *lock) {
    const struct pp_lock *original = pp_at((pp_ref)mark);
    bool is_readable = (size_t)(pp_ref)mark * PP_UNIT + sizeof *lock <= pp_load(&pp.header->used);
    return is_readable && original != lock && original->record.type == PP_LOCK &&
           mark >> 32 == pp_seal_for((const void *)original->name.address);
}

static void read_type(struct pp_lock *lock, void *address, enum pp_lock_family family) {
    lock->kind = pp_default_kind_of(family);
    lock->flags = 0;
    if (family == PP_FAMILY_RWLOCK && ((pthread_rwlock_t *)address)->__data.__shared)
        lock->flags = PP_LOCK_PROCESS_SHARED;
    if (family == PP_FAMILY_SEMAPHORE && ((const int *)address)[SEMAPHORE_SHARING])
        lock->flags = PP_LOCK_PROCESS_SHARED;
    if (family != PP_FAMILY_MUTEX)
        return;
    int bits = ((pthread_mutex_t *)address)->__data.__kind;
    lock->kind = bits & PP_MUTEX_TYPE;
    /* glibc sets the shared bit in every robust mutex. */
    lock->flags = (bits & PP_MUTEX_ROBUST   ? PP_LOCK_ROBUST
                   : bits & PP_MUTEX_SHARED ? PP_LOCK_PROCESS_SHARED
                                            : 0) |
                  (bits & PP_MUTEX_INHERIT ? PP_LOCK_PRIORITY_INHERIT : 0) |
                  (bits & PP_MUTEX_PROTECT ? PP_LOCK_PRIORITY_PROTECT : 0);
}

/* Reads the lock's type and writes its mark. Signals must be open, since a garbage collector may
   have protected the page to learn of writes by their faults. Threads that get here at once write
   the same values. */
static void examine(struct pp_lock *lock, void *address, enum pp_lock_family family) {
    pp_assert(!pp_holds_signals());
    struct pp_lock present;
    read_type(&present, address, family);
    lock->kind = present.kind;
    lock->flags = present.flags;
    if (is_marked(lock))
        pp_publish(pp_mark_of(address, family),
                   (uint64_t)pp_seal_for(address) << 32 | pp_ref_to(lock));
    pp_publish(&lock->is_unexamined, false);
}

/* Locks that carry no mark, such as robust ones, can only be made by a call, which the runtime
   sees. If a new lock took the address with no call, it must be of another type. */
static bool has_same_type(const struct pp_lock *lock, void *address, enum pp_lock_family family) {
    struct pp_lock present;
    read_type(&present, address, family);
    return present.kind == lock->kind && present.flags == lock->flags;
}

PP_INLINE struct pp_lock *live_lock_at(void *address, enum pp_lock_family family) {
    struct pp_lock *lock = pp_map_get(&locks, key_of(address, family));
    return lock && pp_load(&lock->live_class) && pp_family_of(lock->kind) == family ? lock : NULL;
}

/* Whether the lock at ADDRESS is still the one that the live record LOCK was made for. */
static bool is_same_lock(const struct pp_lock *lock, void *address, enum pp_lock_family family) {
    if (family == PP_FAMILY_DECLARED || pp_load(&lock->is_unexamined))
        return true;
    if (!is_marked(lock))
        return has_same_type(lock, address, family);
    /* The seal need not fit: a process that shares the memory may have left its own mark. */
    uint64_t mark = pp_load(pp_mark_of(address, family));
    return mark && mark >> 32 != MADE_SEAL && !is_copied_mark(mark, lock);
}

struct pp_lock *pp_search_locks(void *address, enum pp_lock_family family) {
    struct pp_lock *lock = live_lock_at(address, family);
    if (!lock || !is_same_lock(lock, address, family))
        return NULL;
    if (family != PP_FAMILY_DECLARED && pp_load(&lock->is_unexamined))
        examine(lock, address, family);
    return lock;
}

/* ---- Ending and starting a lock's life ---- */

static pp_ticks longer(pp_ticks a, pp_ticks b) {
    return a > b ? a : b;
}

/* Adds a dead lock's figures to its class, so that its record can serve a new lock. */
static void fold_into_class(struct pp_lock *lock) {
    struct pp_lock_class *lock_class = pp_at(lock->name.lock_class);
    struct pp_lock_totals *sum = &lock_class->folded;
    struct pp_lock_totals own = lock->totals;
    lock->totals = (struct pp_lock_totals){0};
    lock_class->folded_count++;
    sum->locked += own.locked;
    sum->changed += own.changed;
    sum->contended += own.contended;
    sum->try_failed += own.try_failed;
    sum->timed_out += own.timed_out;
    sum->wait += own.wait;
    sum->hold += own.hold;
    sum->longest_wait = longer(sum->longest_wait, own.longest_wait);
    sum->longest_hold = longer(sum->longest_hold, own.longest_hold);
}

void pp_end_life(struct pp_lock *lock) {
    lock->life++;
    lock->rank = 0;
    lock->owner = lock->last_owner = 0;
    lock->readers = 0;
    if (lock->kind == PP_LOCK_CONDITION)
        lock->queue = 0;
    pp_publish(&lock->live_class, 0);
}

void pp_end_lock_at(void *address) {
    struct pp_lock *lock = pp_map_get(&locks, (uintptr_t)address);
    if (lock)
        pp_end_life(lock);
}

void pp_note_maker(void *address, enum pp_lock_family family) {
    struct pp_lock made;
    read_type(&made, address, family);
    if (is_marked(&made))
        pp_publish(pp_mark_of(address, family), (uint64_t)MADE_SEAL << 32 | (uint32_t)pp_local.tid);
}

static int32_t maker_of(const struct pp_lock *lock, void *address) {
    uint64_t mark = is_marked(lock) ? pp_load(pp_mark_of(address, pp_family_of(lock->kind))) : 0;
    return mark >> 32 == MADE_SEAL ? (int32_t)mark : 0;
}

static struct pp_lock *make_record(void *address, enum pp_lock_family family) {
    size_t size =
        family == PP_FAMILY_DECLARED ? sizeof(struct pp_declared_lock) : sizeof(struct pp_lock);
    struct pp_lock *lock =
        lock_count < MOST_LOCKS && pp_map_reserve(&locks) ? pp_begin_record(size) : NULL;
    if (!lock)
        return NULL;
    if (++lock_count == MOST_LOCKS)
        pp_say("2097152 lock addresses are the limit; further locks are not recorded");
    return pp_map_put(&locks, key_of(address, family), lock);
}

/* FRESH has the new lock's address, kind, flags, maker and is_unexamined. */
static struct pp_lock *start_life(struct pp_lock *fresh, struct pp_place place) {
    pp_assert(pp_is_in_critical());
    void *address = (void *)fresh->name.address;
    enum pp_lock_family family = pp_family_of(fresh->kind);
    struct pp_lock *lock = pp_map_get(&locks, key_of(address, family));
    const struct pp_lock_class *lock_class = pp_name_lock(&fresh->name, fresh->kind, place);
    if (!lock_class || (!lock && !(lock = make_record(address, family))))
        return NULL;

    pp_end_life(lock);
    /* A static lock that is made again keeps its figures. */
    bool goes_on = lock_class->is_static && lock->name.lock_class == fresh->name.lock_class;
    if (lock->name.lock_class && !goes_on)
        fold_into_class(lock);
    if (!goes_on)
        lock->first_use = pp_ref_of(place.node);
    lock->name = fresh->name;
    lock->kind = fresh->kind;
    lock->flags = fresh->flags;
    lock->is_unexamined = fresh->is_unexamined;
    lock->maker = fresh->maker;
    pp_publish(&lock->live_class, lock->name.lock_class);
    return pp_finish(lock, PP_LOCK);
}

struct pp_lock *pp_add_lock(void *address, enum pp_lock_family family, struct pp_place place) {
    struct pp_lock *lock = pp_map_get(&locks, key_of(address, family));
    if (lock || (lock_count < MOST_LOCKS && !pp_recording_is_full())) {
        struct pp_lock fresh = {.name.address = (uintptr_t)address};
        read_type(&fresh, address, family);
        fresh.maker = maker_of(&fresh, address);
        fresh.is_unexamined = is_marked(&fresh);
        pp_enter_critical();
        lock = live_lock_at(address, family);
        if (!lock || !is_same_lock(lock, address, family))
            lock = start_life(&fresh, place);
        pp_leave_critical();
        if (lock && fresh.is_unexamined)
            examine(lock, address, family);
    }
    if (!lock)
        pp_lose(PP_LOSS_LOCKS, 1);
    return lock;
}

struct pp_lock *pp_assume_lock(void *address, enum pp_lock_kind kind, struct pp_place place) {
    struct pp_lock *lock = live_lock_at(address, pp_family_of(kind));
    if (lock)
        return lock;
    struct pp_lock fresh = {
        .name.address = (uintptr_t)address, .kind = kind, .is_unexamined = true};
    pp_enter_critical();
    if (!(lock = live_lock_at(address, pp_family_of(kind))))
        lock = start_life(&fresh, place);
    pp_leave_critical();
    pp_lose(PP_LOSS_LOCKS, !lock);
    return lock;
}

/* ---- Each thread's records ---- */

struct pp_histogram *pp_histogram_of(pp_ref lock_class, enum pp_lock_mode mode,
                                     enum pp_measure measure) {
    struct pp_map *index = &pp_local.seat->tree.index;
    uint64_t key =
        pp_key((measure == PP_HOLDS ? PP_INDEX_HOLDS : PP_INDEX_WAITS) + mode, lock_class, 0);
    struct pp_histogram *histogram = pp_map_get(index, key);
    if (histogram || pp_recording_is_full())
        return histogram;
    pp_enter_critical();
    if (pp_map_reserve(index) && (histogram = pp_begin_record(sizeof *histogram))) {
        histogram->lock_class = lock_class;
        histogram->mode = mode;
        histogram->measure = measure;
        pp_map_put(index, key, pp_finish(histogram, PP_HISTOGRAM));
    }
    pp_leave_critical();
    return histogram;
}

struct pp_lock_use *pp_add_use(struct pp_node *node, pp_ref lock_class, enum pp_lock_mode mode) {
    struct pp_lock_use first = {.record.type = PP_LOCK_USE,
                                .node = pp_ref_of(node),
                                .lock_class = lock_class,
                                .mode = mode};
    struct pp_lock_use *use = NULL;
    if (mode == PP_CONDITION ||
        (first.holds = pp_ref_of(pp_histogram_of(lock_class, mode, PP_HOLDS))))
        use = pp_add_record(&pp_local.seat->tree.index,
                            pp_key(PP_INDEX_LOCK_USE + mode, first.node, lock_class), &first.record,
                            sizeof first, sizeof first);
    if (!use)
        pp_lose(PP_LOSS_LOCKS, 1);
    return use;
}
