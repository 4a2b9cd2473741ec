/* The parts of the model that are not merged across processes. A moment is in nanoseconds from the
   start of the process's recording. */
#ifndef MODEL_PROCESS_H
#define MODEL_PROCESS_H

#include "model/locks.h"
#include "model/memory.h"
#include "reader/recording.h"

enum { ANY_MEM_WORD = PP_WORD_MEM | PP_WORD_MEM_SAMPLE };

/* FD_LIVE over time, in slots of equal length. */
struct history {
    int64_t slot_ns;
    size_t slot_count;             /* 0 if there is no history */
    struct pp_history_slot *slots; /* decoded, with every slot filled in */
};

struct descriptor_holder {
    const struct path *path;
    int64_t count;
};

/* The first time that a call failed for want of descriptors. */
struct exhaustion {
    const struct path *path;
    int error;
    int64_t when_ns, failures, limit;
    struct list holders; /* struct descriptor_holder */
};

/* The threads from one path that have ended, and were neither joined nor detached. */
struct unjoined_threads {
    const struct path *path;
    int64_t count;
};

struct process {
    const char *file; /* its recording */
    const char *program, *command, *host, *kernel, *processor, *writer_version, *options, *reason;
    int32_t pid, parent_pid, rank; /* the rank is -1 outside a job */
    enum process_state state;
    uint32_t words, counting; /* enum pp_word: ever on, and on now */
    enum pp_clock clock;
    bool may_be_running, is_calibrated, descriptors_checked;
    int full_errno;
    int64_t started_realtime_ns, counting_since_ns, duration_ns;
    int64_t losses[PP_LOSS_KINDS];
    /* For each blind spot, the words that it hindered. A word that saw nothing at all is also
       removed from `words`. */
    uint32_t blind_spots[PP_BLIND_SPOT_KINDS];

    struct charge *totals; /* of all counters but the program's own */
    struct list threads;   /* struct thread */
    struct list unjoined;  /* struct unjoined_threads */
    struct history history;
    struct memory memory;
    const struct exhaustion *exhaustion; /* or NULL */

    /* At one moment every thread was in its `wait`, with no wake-up on its way. */
    bool is_all_asleep;
    bool may_catch_signals;
    bool is_from_core; /* then its state is PROCESS_SNAPSHOT, and no time is known */
};

/* A claim is either a thread's hold of a lock, or its wait for a lock or a condition. */
struct lock_claim {
    const struct lock_class *lock_class;
    const char *name;
    uint64_t address;
    enum pp_lock_kind kind;
    enum pp_lock_mode mode;
    const struct path *path;
    int64_t since_ns;    /* -1 if unknown */
    int32_t owner;       /* the tid of the lock's exclusive holder, or 0 */
    int32_t first_owner; /* for a wait: the holder's tid when it began, or 0 */
};

/* What a wait is for. WAIT_OUTSIDE is for something outside the process, such as input. The rest
   can be ended by another thread. */
enum wait_kind {
    WAIT_OUTSIDE,
    WAIT_LOCK,
    WAIT_CONDITION,
    WAIT_SEMAPHORE,
    WAIT_THREAD,
    WAIT_INITIALIZER, /* of a once or of a static variable */
    WAIT_FUTEX,
    WAIT_PIPE, /* of which only this process has the other end */
};

/* A call that a thread is blocked in. */
struct wait {
    enum wait_kind kind;
    enum pp_cause cause;
    const char *detail;      /* as in [cause: detail]; may be empty */
    const char *name;        /* of what it waits for, if that is no recorded lock; else NULL */
    uint64_t address;        /* of a lock, an initialiser's flag or a futex */
    const struct path *path; /* or NULL */
    int64_t since_ns;        /* -1 if unknown */
    bool is_timed;
    bool is_shared; /* another process may be able to end it */
    /* The thread that it waits for, if no recorded hold shows that; or NULL. */
    const struct thread *holder;
    int32_t holder_tid; /* the lock's owner, perhaps in another process; or 0 */
    bool holder_is_gone;
};

/* How a thread's stack is known. */
enum stack_source { STACK_UNKNOWN, STACK_OF_WAIT, STACK_UNWOUND, STACK_OF_PROBES, STACK_LAST_SEEN };

/* A thread, or several that ran one after another and shared a record. In that case the totals
   cover them all, and the rest describes the last. */
struct thread {
    const struct process *process;
    const char *name;
    int32_t tid;
    bool is_finished;
    int64_t thread_count, events_dropped;
    int64_t calls, time_ns, cpu_ns, wait_ns;
    int64_t wall_ns[PP_CAUSES];
    const struct function *start; /* its start routine or a std::thread's callable, or NULL */
    const struct path *creator;   /* where it was started, or NULL */
    bool is_std_thread;

    const struct path *stack; /* where it is; NULL if that is unknown, or it has finished */
    enum stack_source stack_source;
    int64_t last_seen_ns;             /* with STACK_LAST_SEEN */
    int64_t frames_missing;           /* how many more frames lie past the stack limit */
    struct list held;                 /* struct lock_claim, oldest first */
    struct wait *wait;                /* or NULL */
    const struct lock_claim *awaited; /* the recorded lock that `wait` is for, or NULL */
    /* Its wait has no time limit, and went on while every thread's locks were read. */
    bool is_blocked;
};

/* A descriptor that is open, or that the runtime believed to be. A declared resource's handle is
   one of these too, so that the same code finds its leaks; its `target` is then the handle's
   value. */
struct descriptor {
    const struct process *process;
    const struct resource *resource; /* of a handle; else NULL */
    int32_t number, tid;
    enum pp_descriptor_state state; /* only PP_FD_OPEN counts in FD_LIVE */
    enum pp_descriptor_kind kind;
    const char *target;
    const char *socket_state; /* of a running process's TCP socket, as "CLOSE_WAIT"; or NULL */
    /* If it is unseen, the path is that of the call in which it appeared. */
    bool has_path;
    const struct path *opened; /* as FD_LIVE charges it */
    const struct path *stack;  /* the same with no recursion folded */
    int64_t opened_ns;
};

struct amount process_total(const struct process *process, size_t counter_id);
const char *process_state_name(enum process_state state);
bool process_has_recording(const struct process *process);
bool process_is_paused(const struct process *process);
/* How long a thread has held or awaited a lock, or -1 if that is unknown. */
int64_t claim_age_ns(const struct thread *thread, const struct lock_claim *claim);
/* Whether it is waiting for a recorded lock, and not for a condition or a semaphore. */
bool thread_awaits_lock(const struct thread *thread);
/* The line of the user's code that made a std::thread. NULL for any other thread. */
const struct frame *std_thread_origin(const struct thread *thread);
/* How long it has been in its wait, or -1. */
int64_t wait_age_ns(const struct thread *thread);
const char *cause_name(enum pp_cause cause);
/* "io: read pipe" */
const char *cause_text(enum pp_cause cause, const char *detail);
/* How long before the end a thread with STACK_LAST_SEEN was there. */
int64_t last_seen_age_ns(const struct thread *thread);
const char *descriptor_kind_name(enum pp_descriptor_kind kind);
int64_t descriptor_age_ns(const struct descriptor *descriptor);

#endif
