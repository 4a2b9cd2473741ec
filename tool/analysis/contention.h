/* Who waited for each class of locks, and who held them meanwhile. */
#ifndef ANALYSIS_CONTENTION_H
#define ANALYSIS_CONTENTION_H

#include "analysis/places.h"

enum lock_order { BY_WAIT, BY_HOLD, BY_LOCKED, BY_CONTENDED, BY_CHANGED };

/* All zeros takes every lock, longest wait first. */
struct lock_filter {
    const char *name; /* a glob, or the very name, of the class or of one of its locks */
    int64_t min_locked, min_changed, min_contended, min_wait_ns;
    enum lock_order order;
};

/* Lists of struct lock_class. */
struct list ranked_lock_classes(const struct model *model, const struct lock_filter *filter);
struct list ranked_conditions(const struct model *model, const struct lock_filter *filter);
struct list ranked_semaphores(const struct model *model, const struct lock_filter *filter);
/* A list of a class's struct locks. */
struct list ranked_locks(const struct lock_class *lock_class, const struct lock_filter *filter);

/* A list of the struct locks of all classes. Only static locks have names of their own, so each
   other class appears as one lock with the class's totals. */
struct list ranked_named_locks(const struct model *model, const struct lock_filter *filter);

/* One class's contention, by enum pp_lock_mode. Each list is of struct place, largest value
   first. */
struct contention {
    struct lock_totals totals[LOCK_MODES]; /* without `changed` and the longest times */
    struct list blamed[LOCK_MODES];        /* value: the waiting it caused; count: its holds */
    struct list holders[LOCK_MODES];       /* value: time held; count: its holds */
    struct list waiters[LOCK_MODES];       /* value: time waited; count: its waits */
    int64_t unheld_ns; /* waiting while nobody held the lock: wake-up and scheduling */
};

struct contention contention_of(const struct lock_class *lock_class);

/* The line that caused most waiting, or NULL. */
const struct place *most_blamed(const struct contention *contention);

#endif
