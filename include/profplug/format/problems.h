/* Misuse that the runtime has seen. */
#ifndef PROFPLUG_FORMAT_PROBLEMS_H
#define PROFPLUG_FORMAT_PROBLEMS_H

#include "locks.h"

/* A deadlock has no record: it is a cycle among pp_thread.awaited and the held locks. */
enum pp_problem_kind {
    PP_DOUBLE_CLOSE,    /* steps: the open (node 0 if unseen), the close, the second close */
    PP_UNLOCK_NOT_HELD, /* one step: the unlock */
    PP_DESTROY_LOCKED,  /* one step: the destroy */
    PP_EXIT_LOCKED,     /* one step: where the lock was taken */
    PP_LOCK_ORDER,      /* a step per edge: `lock` was taken at `node`, under the last step's */
    PP_DOUBLE_RELEASE,  /* steps as of PP_DOUBLE_CLOSE; `descriptor` is a pp_declared_resource */

    /* Warnings. These three are cycles like PP_LOCK_ORDER, which could not hang as they ran. */
    PP_ORDER_IN_ONE_THREAD = 64,
    PP_ORDER_OF_NEW_LOCK, /* it needs a heap lock's first locking */
    PP_ORDER_OF_CLASSES,  /* a step has the class taken, and in indices[0] the class held */
    PP_EXEC_LEAK,         /* steps: the open, the call that started the program */
    PP_END_OF_WARNINGS,
};

static inline int pp_is_warning(uint32_t kind) {
    return kind >= PP_ORDER_IN_ONE_THREAD && kind < PP_END_OF_WARNINGS;
}

static inline int pp_is_cycle(uint32_t kind) {
    return kind == PP_LOCK_ORDER || (kind >= PP_ORDER_IN_ONE_THREAD && kind <= PP_ORDER_OF_CLASSES);
}

/* Two more steps may follow: the open and the close of the descriptor that had the number before,
   as of the first double close. Their nodes are 0 if there was none. */
enum { PP_DOUBLE_CLOSE_STEPS = 3 };

struct pp_step {
    struct pp_lock_name lock;
    pp_ref node;
    union {
        pp_ref holder; /* the node that took the lock held meanwhile, if known */
        pp_ref text;   /* of PP_EXEC_LEAK: the descriptor's target, or the program; or 0 */
    };
};

/* A problem that recurs at the same paths adds to `count`. A count of 0 means that it proved false
   and was withdrawn. */
struct pp_problem {
    struct pp_record record;
    uint32_t kind; /* enum pp_problem_kind */
    int32_t tid;   /* of the first time, like `when` and `descriptor` */
    uint64_t count;
    pp_ticks when;
    int32_t descriptor;
    uint32_t step_count;
    struct pp_step steps[];
};

#endif
