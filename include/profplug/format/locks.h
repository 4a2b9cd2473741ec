/* Locks, condition variables and semaphores. */
#ifndef PROFPLUG_FORMAT_LOCKS_H
#define PROFPLUG_FORMAT_LOCKS_H

#include "records.h"

enum pp_lock_kind {
#define PP_LOCK_KIND(name, text) PP_LOCK_##name,
#include "profplug/lock_kinds.def"
    PP_LOCK_KINDS,
};

enum pp_lock_flag {
    PP_LOCK_ROBUST = 1,
    PP_LOCK_PROCESS_SHARED = 2,
    PP_LOCK_PRIORITY_INHERIT = 4,
    PP_LOCK_PRIORITY_PROTECT = 8,
};

/* PP_CONDITION counts waits on a condition variable or a semaphore, which are no part of the LOCK_
   counters. */
enum pp_lock_mode { PP_EXCLUSIVE, PP_SHARED, PP_CONDITION };

/* For a condition or a semaphore, `locked` counts its waits. A semaphore's `contended` counts those
   that found it at zero, and `changed` its posts. Waits that timed out are part of `wait`. */
struct pp_lock_totals {
    uint64_t contended, try_failed, timed_out;
    pp_ticks wait, longest_wait;
    uint64_t locked, changed;
    pp_ticks hold, longest_hold;
};

/* A class is the locks that share a name in the source: one variable, an array's elements, or one
   field of many objects. Locks with no name are classed by where they were first used. */
struct pp_lock_class {
    struct pp_record record;
    pp_ref name; /* as "slabs_lock", "shards[].lock" or "DBImpl::mutex_", or 0 */
    pp_ref file; /* of the declaration, or 0 */
    uint32_t line;
    uint16_t kind;      /* enum pp_lock_kind */
    uint16_t is_static; /* its locks lie in a variable, and their indices fill in the name's [] */
    /* For a static lock with no name: where a reader can look its variable up. Each such lock has
       a class of its own, and `offset` is an address as the object's ELF file counts them. */
    pp_ref object;
    uint64_t offset;
    pp_ref first_use;      /* a node */
    uint64_t folded_count; /* locks that are gone, and whose figures are in `folded` */
    struct pp_lock_totals folded;
};

enum { PP_LOCK_INDICES = 3 };

/* Enough to name a lock after it is gone. */
struct pp_lock_name {
    uint64_t address;
    pp_ref lock_class;
    uint32_t indices[PP_LOCK_INDICES];
};

/* One per address that has been a lock or a condition. All that an uncontended hold touches lies in
   one cache line, from totals.locked to `name`, since the line follows the lock between threads. */
struct pp_lock {
    struct pp_record record;
    pp_ref first_use;        /* a node */
    uint32_t readers;        /* of a condition: its waiters */
    uint64_t waiting_blamed; /* the runtime's own */
    struct pp_lock_totals totals;
    /* The low 16 bits count a lock's waiters, or those of a condition's that have been
       signalled. */
    uint64_t queue;
    int32_t owner; /* the tid of its exclusive holder, or 0 */
    int32_t last_owner;
    uint32_t held_at;      /* its index in the held list of its owner or latest reader */
    uint32_t life;         /* goes up when the lock is destroyed or replaced */
    pp_ref live_class;     /* name.lock_class, or 0 once it is destroyed */
    uint8_t kind;          /* enum pp_lock_kind */
    uint8_t flags;         /* enum pp_lock_flag */
    uint8_t is_unexamined; /* the runtime's own */
    struct pp_lock_name name;
    uint32_t rank;       /* the runtime's own, as are the pointers */
    int32_t seen_holder; /* of a process-shared lock: the last tid that a waiter found in it */
    void *edges, *handovers;
    pp_ticks handed_over; /* when it was last released while threads waited, or signalled */
    int32_t maker;        /* the runtime's own: the tid that initialised it, or 0 if unseen */
};

/* What one path of one thread did with one class of locks. `hold` and `blame` belong to the path
   that acquired. Blame is other threads' waiting that fell within those holds. Under
   PP_WORD_LOCK_CONTENDED `locked` and `hold` stay 0, and blame goes to the path that released. */
struct pp_lock_use {
    struct pp_record record;
    pp_ref node, lock_class;
    uint32_t mode; /* enum pp_lock_mode */
    pp_ref holds;  /* a histogram */
    uint64_t locked;
    pp_ticks hold, blame, wait;
    uint64_t contended, try_failed, timed_out;
    /* For a process-shared lock: the length of the holds that ended with a thread of any process
       asleep on it. A hold of unknown length counts as one tick. */
    pp_ticks blocking;
    /* The node that ended the first hold, by which readers recognise lock wrappers. */
    pp_ref released;
};

enum { PP_HISTOGRAM_BUCKETS = 160 };
enum pp_measure { PP_HOLDS, PP_WAITS };

/* One thread's holds of, or waits for, one class in one mode. */
struct pp_histogram {
    struct pp_record record;
    pp_ref lock_class;
    uint16_t mode;    /* enum pp_lock_mode */
    uint16_t measure; /* enum pp_measure */
    pp_ticks longest;
    uint64_t buckets[PP_HISTOGRAM_BUCKETS];
};

/* Four buckets to each doubling. The first takes all below 5 ticks; the last has no end. */
static inline unsigned pp_bucket_of(pp_ticks ticks) {
    ticks = ticks < 4 ? 4 : ticks;
    unsigned octave = 61 - (unsigned)__builtin_clzll(ticks);
    unsigned bucket = 4 * octave + (unsigned)((ticks >> octave) & 3);
    return bucket < PP_HISTOGRAM_BUCKETS ? bucket : PP_HISTOGRAM_BUCKETS - 1;
}

static inline pp_ticks pp_bucket_start(unsigned bucket) {
    return (pp_ticks)(4 + bucket % 4) << (bucket / 4);
}

/* One lock that a thread holds. An exclusive entry counts only while `owner` in the lock is this
   thread, because another thread may have unlocked it. */
struct pp_held {
    pp_ref lock, use;
    pp_ticks since;
    uint64_t earlier_waiting; /* the runtime's own */
    uint32_t levels;          /* of a recursive mutex */
    uint16_t mode;            /* enum pp_lock_mode */
    uint16_t counted;
};

struct pp_held_locks {
    struct pp_record record;
    uint32_t count, capacity;
    struct pp_held entries[];
};

#endif
