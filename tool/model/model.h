/* The model is any number of recordings, merged. It lives in the shared pool and points into no
   recording, so those can be closed. A path in it is never NULL or the root unless a comment says
   so: what is not known is charged to a function called [unknown]. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "base/map.h"
#include "model/selection.h"
#include "model/slow_calls.h"

/* How many of the descriptors opened at one path were closed at another. */
struct closing {
    const struct path *opened, *closed;
    int64_t count;
};

/* A kind of resource that a track file declares. */
struct resource {
    const char *name;
    const struct counter *used, *live;
    struct list handles; /* struct descriptor: those still held */
    struct map closings;
};

struct problem_step {
    const struct lock_class *lock_class; /* NULL for a descriptor */
    const char *lock_name;
    const struct path *path;
    const struct path *holder; /* or NULL */
    const char *text;          /* of PP_EXEC_LEAK, as in struct pp_step; else NULL */
};

/* Misuse that the runtime recorded; enum pp_problem_kind lists the steps of each kind. Problems
   with the same steps are merged, even from different processes or different lines of their
   callers. */
struct problem {
    const char *signature;
    enum pp_problem_kind kind;
    int64_t count;
    struct list steps; /* struct problem_step, at least one */
    bool is_stale;     /* a double close whose mistake is the first close: see stale_close.h */
    /* These describe the first time that it happened. */
    const struct process *process;
    int32_t tid, descriptor;
    const struct resource *resource; /* of a double release */
    int64_t when_ns;
};

struct stopwatch {
    const char *name;
    uint64_t clock; /* enum profplug_clock */
    int64_t laps, total_ns, longest_ns;
};

struct model {
    struct selection selection;
    struct list processes; /* struct process */
    struct list unread;    /* a sentence for each damaged file in a folder */

    struct list counters; /* struct counter, recorded or not */
    int64_t sample_ns;    /* the CPU time that one PERF_TICKS stands for, or 0 */
    struct path *root;
    struct path_tree paths;
    struct list flagged_paths; /* the paths that have `flags`; set by model_finish */
    uint32_t deepest;          /* the greatest depth of any path */

    /* Each map's `entries` lists the structs that it is named for. */
    struct map texts, modules, functions, frames;
    struct map lock_classes, lock_uses;
    struct map merged_locks; /* only the locks with no address; each class lists all of its own */
    struct map closings, problems, stopwatches, own_counters;
    struct map thread_groups, wall_times, times_behind, slow_subjects;
    struct list descriptors;
    struct map resources;
    struct list shared_locks; /* until model_finish: see shared_locks.h */
};

/* Merges a list of struct recording_file. Ends the command if it cannot. */
struct model *model_load(const struct list *files, const struct selection *selection);

/* The same in steps: create, merge each recording, and finish once. `selection` may be NULL. The
   counters' totals are valid only after model_finish. */
struct model *model_create(const struct selection *selection);
void model_merge(struct model *model, const struct recording *recording);
void model_finish(struct model *model);

const struct counter *model_counter(const struct model *model, enum counter_id id);
/* By name, exactly or else in any case. NULL if there is none. */
const struct counter *model_find_counter(const struct model *model, const char *name);
/* Converts samples to CPU time, which is easier to read and does not depend on the sampling rate.
   Other values are unchanged. */
int64_t model_shown_value(const struct model *model, const struct counter *counter, int64_t value);
enum unit shown_unit(const struct counter *counter);

const char *stopwatch_clock_name(const struct stopwatch *stopwatch);

#endif
