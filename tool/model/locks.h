/* Locks, conditions and semaphores, merged over threads and processes. A class is the locks that
   share a name in the source, such as all the elements of an array. */
#ifndef MODEL_LOCKS_H
#define MODEL_LOCKS_H

#include "model/paths.h"

#include <profplug/format.h>

enum { ANY_LOCK_WORD = PP_WORD_LOCK | PP_WORD_LOCK_CONTENDED };
enum { LOCK_MODES = PP_CONDITION + 1, LOCK_MEASURES = PP_WAITS + 1 };

/* For a condition or a semaphore, `locked` counts its waits. A semaphore's `changed` is its posts.
 */
struct lock_totals {
    int64_t locked, changed, contended, try_failed, timed_out;
    int64_t wait_ns, hold_ns, longest_wait_ns, longest_hold_ns;
};

/* A histogram of the lengths of waits or holds. */
struct distribution {
    int64_t count, longest_ns;
    int64_t *buckets;
};

struct lock_class {
    const char *name; /* as "shards[].lock"; without a variable, it is named after its first use */
    const char *file; /* of the declaration, or else of the first use; may be empty */
    uint32_t line;
    uint8_t is_condition; /* or a semaphore: it has waits, but no holder */
    uint8_t is_semaphore;
    uint16_t is_declared; /* by a track file; it may share its name with a mutex inside it */

    enum pp_lock_kind kind;
    uint32_t flags; /* enum pp_lock_flag, of any of its locks */
    bool is_static;
    bool has_only_waits; /* under `lock:contended`: `locked`, `changed` and holds are unknown */
    const struct path *first_use;
    int64_t lock_count; /* the most in one process, including destroyed ones */
    struct lock_totals totals;
    struct list locks; /* struct lock */
    struct list uses;  /* struct lock_use */
    struct distribution times[LOCK_MODES][LOCK_MEASURES];
};

struct lock {
    const struct lock_class *lock_class;
    const char *name; /* "shards[3].lock"; the class's name if it is not static */
    uint64_t address; /* 0 if it is static, or is a sum of destroyed locks or of other processes' */

    enum pp_lock_kind kind;
    uint32_t flags; /* enum pp_lock_flag */
    const struct path *first_use;
    struct lock_totals totals;
};

/* What one path did with a class of locks. Its blame is the time that other threads waited while
   this path held the lock. */
struct lock_use {
    const struct lock_class *lock_class;
    const struct path *path;
    uint64_t mode; /* enum pp_lock_mode */

    struct lock_totals totals; /* without `changed` and the longest times */
    int64_t blame_ns;
};

const char *lock_kind_name(enum pp_lock_kind kind);
const char *lock_mode_name(enum pp_lock_mode mode);
void lock_totals_add(struct lock_totals *sum, const struct lock_totals *more);

void distribution_add(struct distribution *distribution, int64_t ns, int64_t count);
/* The time that `share` of them did not exceed, where 0.5 gives the median. It is accurate to about
   15%. */
int64_t distribution_quantile(const struct distribution *distribution, double share);
/* How many took at least `from_ns`, and less than `to_ns`. */
int64_t distribution_count(const struct distribution *distribution, int64_t from_ns, int64_t to_ns);

#endif
