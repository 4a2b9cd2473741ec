/* Each thread's part of the recording, from its first event until another thread takes it over. */
#ifndef PROFPLUG_RUNTIME_THREAD_H
#define PROFPLUG_RUNTIME_THREAD_H

#include "paths/tree.h"

/* The sampler's part of a seat. */
struct pp_samples {
    struct pp_tree tree;  /* a second one for the thread, which never writes it while it runs */
    struct pp_node *last; /* where the thread was last found running */
    int32_t tid;          /* 0 once it has ended */
    uint64_t charged_ns, seen_ns;   /* readings of its CPU clock */
    uint64_t seen_at_ns, ran_at_ns; /* of the last visit, and the last that found it had run */
    uint64_t preemptions;
    bool is_listed_busy;
    struct pp_seat *next_busy;
};

/* The private side of a pp_thread. */
struct pp_seat {
    struct pp_tree tree;
    struct pp_thread *thread;
    struct pp_stack *stack;
    struct pp_held_locks *held;
    struct pp_shortcut *shortcuts;
    uint32_t shortcut_mask; /* of byte offsets */
    uint32_t shortcut_refills;
    struct pp_trace_ring *ring;
    uint32_t start_function;
    uintptr_t thread_pointer;
    struct pp_seat *next, *next_vacant;
    _Alignas(PP_UNIT) struct pp_samples samples;
};

struct pp_trace_writer {
    /* That of the block's last PP_EVENT_TIME; 0 with no block to write. */
    uint64_t epoch;
    struct pp_trace_block *block;
};

/* What events need of the seat is repeated here, to save them a load and a cache line. */
struct pp_local {
    /* Never null. A thread that is not recording has one with no room, which sends every probe
       down its slow path. */
    struct pp_shadow *shadow;
    struct pp_shortcut *shortcuts;
    uint32_t shortcut_mask;
    int32_t tid;
    struct pp_trace_writer trace;
    uint32_t *leaf;       /* the shadow's, so that the probes of leaves can be shorter */
    struct pp_seat *seat; /* null while the thread is not recording */
    struct pp_thread *thread;
    struct pp_held_locks *held;
    uint32_t held_edits;     /* under way: a signal handler may find the held locks half changed */
    int32_t tid_before_fork; /* which the mutexes that it held then still show; or 0 */
    uint32_t suspensions;
    bool was_refused;
};

extern __thread struct pp_local pp_local;

/* Every seat, newest first. */
extern struct pp_seat *pp_seats;

/* Gives the calling thread a seat, unless it is suspended or there is no room. FUNCTION is the one
   being entered, if a probe asks. This is the one call upwards: it is in process/threads.c, since
   every part of the runtime has a share in a seat. */
bool pp_seat_thread(uint32_t function);

PP_INLINE bool pp_thread_records(void) {
    return pp_likely(pp_local.seat) || pp_seat_thread(0);
}

/* Makes pp_local follow SEAT, which may be null. Again whenever a part of the seat has moved. */
void pp_use_seat(struct pp_seat *seat);

/* Between these the thread records nothing: its memory or its recording is not its own. */
void pp_suspend_thread(void);
void pp_resume_thread(void);

/* In a forked child: ends the suspension, with the thread as one that has never recorded. */
void pp_unseat_thread(void);

#endif
