/* The record of each address that is a lock, and of what each path does with each class of lock. */
#ifndef PROFPLUG_RUNTIME_LOCK_TABLE_H
#define PROFPLUG_RUNTIME_LOCK_TABLE_H

#include "paths/capture.h"

#include <pthread.h>

enum pp_lock_family {
    PP_FAMILY_MUTEX,
    PP_FAMILY_RWLOCK,
    PP_FAMILY_SPINLOCK,
    PP_FAMILY_CONDITION,
    PP_FAMILY_SEMAPHORE,
    PP_FAMILY_DECLARED,
};

/* A declared lock's record has more members, which only the runtime reads. */
struct pp_declared_lock {
    struct pp_lock common;
    uint32_t takes;    /* goes up with each hold */
    pp_ref last_use;   /* of the latest hold */
    bool is_recursive; /* a holder has been seen to take it again */
};

/* glibc's bits in a mutex's __kind. */
enum {
    PP_MUTEX_TYPE = 3,
    PP_MUTEX_ROBUST = 16,
    PP_MUTEX_INHERIT = 32,
    PP_MUTEX_PROTECT = 64,
    PP_MUTEX_SHARED = 128,
};

PP_INLINE enum pp_lock_family pp_family_of(enum pp_lock_kind kind) {
    return kind < PP_LOCK_RWLOCK ? PP_FAMILY_MUTEX
                                 : (enum pp_lock_family)(kind - PP_LOCK_RWLOCK + 1);
}

PP_INLINE enum pp_lock_kind pp_default_kind_of(enum pp_lock_family family) {
    return family == PP_FAMILY_MUTEX ? PP_LOCK_MUTEX : PP_LOCK_RWLOCK + family - 1;
}

/* Where a lock is met, which may be what it is named after. */
struct pp_place {
    struct pp_node *node;
    bool names_lock;  /* a name that the plugin gave the call there is this lock's */
    pp_ref lock_name; /* a name that it is known to have had, or 0 */
};

PP_INLINE struct pp_place pp_place_of(const struct pp_caller *caller) {
    return (struct pp_place){pp_node_of(caller), .names_lock = true};
}

/* The runtime writes a mark into each mutex and rwlock, in a word that glibc uses only for robust
   and shared ones. Every way of making a lock clears that word. So a new lock at a freed one's
   address is known to be new, even if it was made with no call, as std::mutex is. The mark is also
   the quickest way to the record: its high half is a seal, and its low half is the record's
   reference. */
PP_INLINE bool pp_has_place_for_mark(enum pp_lock_family family) {
    return family == PP_FAMILY_MUTEX || family == PP_FAMILY_RWLOCK;
}

PP_INLINE unsigned long *pp_mark_of(void *address, enum pp_lock_family family) {
    typedef unsigned long any_word __attribute__((may_alias));
    if (family == PP_FAMILY_RWLOCK)
        return &((pthread_rwlock_t *)address)->__data.__pad2;
    return (any_word *)&((pthread_mutex_t *)address)->__data.__list.__next;
}

/* A seal depends on the address and the recording, and has its top bit set. So it matches neither a
   copy of the lock, nor another process's mark, nor a pointer. */
PP_INLINE uint32_t pp_seal_for(const void *address) {
    return ((uint32_t)(uintptr_t)address + pp.identity) | 1U << 31;
}

/* The record that the mark at ADDRESS leads to, perhaps destroyed or reused since; or null. */
PP_INLINE struct pp_lock *pp_marked_lock(void *address, enum pp_lock_family family) {
    uint64_t mark = pp_load(pp_mark_of(address, family));
    return pp_likely(mark >> 32 == pp_seal_for(address)) ? pp_at((pp_ref)mark) : NULL;
}

struct pp_lock *pp_search_locks(void *address, enum pp_lock_family family);

/* The record of the lock that is at ADDRESS now, or null. */
PP_INLINE struct pp_lock *pp_find_lock(void *address, enum pp_lock_family family) {
    struct pp_lock *lock = pp_has_place_for_mark(family) ? pp_marked_lock(address, family) : NULL;
    bool is_current = lock && pp_load(&lock->live_class) && pp_family_of(lock->kind) == family;
    return pp_likely(is_current) ? lock : pp_search_locks(address, family);
}

/* Starts the record of a lock first met at PLACE. Null if there is no room. */
struct pp_lock *pp_add_lock(void *address, enum pp_lock_family family, struct pp_place place);

PP_INLINE struct pp_lock *pp_lock_at(void *address, enum pp_lock_family family,
                                     struct pp_place place) {
    struct pp_lock *lock = pp_find_lock(address, family);
    return pp_likely(lock) ? lock : pp_add_lock(address, family, place);
}

/* The same for a lock that the thread took earlier. The present call was not given that lock, which
   may even have been freed. So its memory is not touched until some call is given it. */
struct pp_lock *pp_assume_lock(void *address, enum pp_lock_kind kind, struct pp_place place);

/* Ends the life of any lock at ADDRESS, and with it that lock's order edges. The next one seen
   there is another lock. */
void pp_end_lock_at(void *address);
void pp_end_life(struct pp_lock *lock);

/* Notes in a lock's mark that the calling thread initialised it. The record is made at the lock's
   first use. */
void pp_note_maker(void *address, enum pp_lock_family family);

struct pp_lock_use *pp_add_use(struct pp_node *node, pp_ref lock_class, enum pp_lock_mode mode);

/* Both give null if there is no room. */
PP_INLINE struct pp_lock_use *pp_use_of_class(struct pp_node *node, pp_ref lock_class,
                                              enum pp_lock_mode mode) {
    uint64_t key = pp_key(PP_INDEX_LOCK_USE + mode, pp_ref_to(node), lock_class);
    struct pp_lock_use *use = pp_table_get(pp_local.seat->tree.index.table, key);
    return pp_likely(use) ? use : pp_add_use(node, lock_class, mode);
}

PP_INLINE struct pp_lock_use *pp_use_at(struct pp_node *node, const struct pp_lock *lock,
                                        enum pp_lock_mode mode) {
    return pp_use_of_class(node, lock->name.lock_class, mode);
}

/* The calling thread's histogram of holds or waits for a class. Null if there is no room. */
struct pp_histogram *pp_histogram_of(pp_ref lock_class, enum pp_lock_mode mode,
                                     enum pp_measure measure);

PP_INLINE void pp_add_to_histogram(struct pp_histogram *histogram, pp_ticks ticks) {
    histogram->buckets[pp_bucket_of(ticks)]++;
    if (pp_unlikely(ticks > histogram->longest))
        histogram->longest = ticks;
}

#endif
