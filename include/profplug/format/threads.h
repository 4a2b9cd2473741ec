/* Threads and their shadow stacks. */
#ifndef PROFPLUG_FORMAT_THREADS_H
#define PROFPLUG_FORMAT_THREADS_H

#include "wall.h"

enum pp_thread_state { PP_THREAD_LIVE, PP_THREAD_FINISHED };

enum { PP_MOST_INITIALIZERS = 8 };

/* A finished thread's record and paths pass to a later thread, by preference one with the same
   start routine. The other fields describe the latest of them. */
struct pp_thread {
    struct pp_record record;
    int32_t tid;
    uint32_t state;        /* enum pp_thread_state */
    uint64_t thread_count; /* how many threads its paths add up */
    char name[16];         /* NUL-terminated */
    pp_ticks started, ended;
    pp_ref stack; /* 0 unless probes keep one for it */
    pp_ref held_locks;

    struct pp_open_wait wait;
    /* These three go with PP_AWAITS_LOCK. */
    pp_ref awaited, awaited_use;
    int32_t awaited_holder;  /* the tid that the lock itself showed as the wait began, or 0 */
    int32_t tid_before_fork; /* which the mutexes that it held then still show; or 0 */

    uint64_t events_dropped; /* after a `stop` buffer or the file filled up */
    pp_ticks dropping_since;

    /* With PP_WORD_TIME: what has passed since then is not yet in the innermost frame's
       `timed_node`. */
    pp_ticks timed_until;

    pp_ref start;     /* a site of its start routine or of main, or 0 if that is not known */
    pp_ref last_node; /* where a CPU sample, an open, a wait or a new thread last found it, or 0 */
    pp_ticks last_seen;

    pp_ref creator; /* the node at which another thread started it, or 0 */
    uint64_t thread_pointer;
    /* The addresses of the pthread_once_t objects and static variables whose initialisers it is
       running. An unused element is 0. */
    uint64_t initializing[PP_MOST_INITIALIZERS];
    /* With PP_WORD_WALL: how long its threads have waited for a processor, by the kernel's account.
       It can exceed PP_CAUSE_RUNNABLE, because the delay after a wake-up is charged to the wait
       that ended. */
    uint64_t run_queue_ns;
};

/* A frame's function number, and above it what is recorded of the call. */
enum {
    PP_FRAME_FUNCTION = (1 << 26) - 1,
    PP_FRAME_COUNTED = 1 << 26,
    PP_FRAME_TIMED = 1 << 27,
    PP_FRAME_TRACED = 1 << 28,
    PP_FRAME_MEASURED = 1 << 29, /* for `slow`, or because throttle has yet to judge its path */
    PP_FRAME_ROOT = 1 << 30,     /* it stays on the path when it makes a tail call */
};

struct pp_frame {
    uint32_t function; /* with PP_FRAME_ flags */
    pp_ref node;
    uint64_t sp;       /* the stack pointer before the call */
    pp_ref timed_node; /* that of the innermost timed frame, this one included; or 0 */
    pp_ticks entered;  /* with PP_FRAME_MEASURED */
};

/* The calls of probed functions that are under way. frames[0] stands for no call, and holds the
   root node; the innermost call is frames[depth]. A frame with its caller's node and no flags is a
   split-off part of that caller. */
struct pp_stack {
    struct pp_record record;
    uint32_t depth, capacity;
    struct pp_frame frames[];
};

#endif
