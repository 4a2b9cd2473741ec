/* A thread's state in the runtime. Most of it is in the thread's seat, which passes to a later
   thread when this one ends. So memory does not grow with the number of threads that have run. */
#ifndef PROFPLUG_RUNTIME_THREAD_H
#define PROFPLUG_RUNTIME_THREAD_H

#include "paths/cache.h"
#include "paths/tree.h"

/* Readings of a thread's CPU clocks. */
struct pp_cpu_times {
    uint64_t run_ns, all_ticks_ns, user_ticks_ns;
};

/* The sampler's part of a seat. */
struct pp_samples {
    int32_t tid; /* 0 once the thread has ended */
    int32_t timer;
    bool has_timer;
    struct pp_node *last;        /* where the thread was last found running */
    struct pp_cpu_times charged; /* the readings up to which its time has been charged */
};

enum { PP_MOST_UNRECORDED_HOLDS = 16, PP_NESTING_BITS = 7 };

/* Locks that the thread took with no wait while `lock` was not counted. They are recorded only if
   it comes to wait for something: see locks/unrecorded.h. */
struct pp_unrecorded_holds {
    uint32_t count;
    struct pp_unrecorded_hold {
        void *address; /* null once another thread has unlocked it */
        uintptr_t return_address;
        uint8_t family, mode;
    } entries[PP_MOST_UNRECORDED_HOLDS];
};

/* The private memory that goes with a pp_thread record. A thread that has one is "seated", and only
   such a thread can record. */
struct pp_seat {
    struct pp_path_cache cache;
    struct pp_tree tree;
    struct pp_walk *walk;
    struct pp_thread *thread;
    struct pp_held_locks *held;
    struct pp_unrecorded_holds unrecorded_holds;
    struct pp_stack *stack;                  /* null until a probe needs it */
    struct pp_map known_calls, recent_calls; /* see probes/hook.h */
    struct pp_trace_ring *ring;
    void *signal_stack;
    uintptr_t start_routine;
    struct pp_seat *next, *next_vacant;
    struct pp_samples samples;
    const struct pp_thread_start *start; /* in the thread's own memory, so only while it lives */
    uint64_t origin;                     /* equal for threads that were started alike */
    struct pp_ledger *ledger;            /* null until `wall` needs it */
    struct pp_heap_batch *heap_batch;    /* likewise for `mem` */
    struct pp_slow_thread *slow;         /* likewise for `slow` */
    uint64_t known_nestings[1 << PP_NESTING_BITS]; /* hashes: see locks/order.c */
    struct pp_lock_call *lock_calls;               /* null until a declared lock needs it */
};

struct pp_trace_writer {
    /* The epoch of the block's last PP_EVENT_TIME, or 0 if there is no room to write in. */
    uint64_t epoch;
    struct pp_trace_block *block;
};

/* The thread-local state. It repeats the members of the seat that every event needs, which saves a
   load and a cache line. */
struct pp_local {
    struct pp_seat *seat; /* null while the thread is not recording */
    struct pp_thread *thread;
    struct pp_held_locks *held;
    int32_t tid;
    uint32_t held_edits; /* nonzero while the held list is half changed */
    struct pp_trace_writer trace;
    pp_ticks settle_after; /* when a probe should next bring the thread's ledger up to date */

    /* These two serve probes only while `generations` equals the runtime's. */
    struct pp_stack *stack;
    struct pp_map_table *recent_calls;
    union pp_generations generations;

    /* See heap/levels.h. The batch is null while it is being changed. */
    struct pp_heap_batch *heap_batch;
    int64_t batch_floor; /* how far its bytes may fall; 0 until the thread has taken it */

    struct pp_lock *queued_for; /* among whose waiters it is, during the real call */
    int32_t tid_before_fork;    /* which the mutexes that it held then still show; or 0 */
    uint32_t suspensions;
    uint32_t lock_call_depth; /* the calls of declared lock functions that are under way */
    bool is_in_allocator;     /* within a declared one, whose own allocations are not counted */
    bool was_refused, is_counted_live;
    struct pp_thread_start start;
};

extern __thread struct pp_local pp_local;

/* Every seat, newest first. */
extern struct pp_seat *pp_seats;

/* Gives the calling thread a seat, unless it is suspended or there is no room. MAY_ALLOCATE is
   false in a probe or a sample, where libc must not call malloc. This is defined in
   process/threads.c, against the order of the folders, because every subsystem has a part in it. */
bool pp_seat_thread(bool may_allocate);

/* Whether the calling thread can record. It takes a seat now if it has none. */
PP_INLINE bool pp_thread_records(void) {
    return pp_likely(pp_local.seat) || pp_seat_thread(true);
}

/* Notes where the thread is, for `profplug stacks`. */
PP_INLINE void pp_note_position(const struct pp_node *node, pp_ticks now) {
    pp_local.thread->last_node = pp_ref_to(node);
    pp_local.thread->last_seen = now;
}

/* Points pp_local at SEAT, which may be null. Call it again whenever the held list has moved. */
void pp_use_seat(struct pp_seat *seat);

/* Between these the thread records nothing. That is for a fork or vfork, when the recording may be
   the parent's, and for the runtime's own calls into libc. */
void pp_suspend_thread(void);
void pp_resume_thread(void);

/* In a forked child: ends the suspension, with the thread as one that has never recorded. */
void pp_unseat_thread(void);

#endif
