/* What the lower folders need to know of the runtime's own thread, which service/ runs. */
#ifndef PROFPLUG_RUNTIME_OWN_THREAD_H
#define PROFPLUG_RUNTIME_OWN_THREAD_H

#include "base/system.h"

extern struct pp_own_thread {
    int32_t tid;              /* 0 while there is none */
    uint64_t earlier_cpu_ns;  /* used by earlier such threads, which have ended */
    uint32_t *bell;           /* the futex that it sleeps on, or null */
    uint64_t rest_until_ns;   /* until then it only answers commands */
    uint64_t wakes_at_ns;     /* when its present sleep ends by itself; 0 while it works */
    uint32_t calls, answered; /* how often it has been told to look for work, and has done so */
    bool has_own_descriptors; /* so what it opens takes no number from the program */
} pp_own_thread;

PP_INLINE int32_t pp_service_tid(void) {
    return pp_load(&pp_own_thread.tid);
}

/* Wakes it if it is asleep. It misses this if it is just about to go to sleep. */
void pp_wake_own_thread(void);

/* Tells it to look for work. Returns once it has, or after a moment if it is held up. */
void pp_call_own_thread(void);

/* Makes sure that it does nothing unasked for NS. Returns whether it had to be woken for that. */
bool pp_rest_own_thread(uint64_t ns);
void pp_end_rest_of_own_thread(bool was_woken);

/* The CPU time that the process has used in all other threads. */
uint64_t pp_program_cpu_ns(void);

/* Whether the program has no thread but the caller. */
bool pp_is_only_thread(void);

#endif
