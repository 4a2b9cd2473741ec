/* Elapsed time by cause, and the slowest calls of chosen functions. */
#ifndef PROFPLUG_FORMAT_WALL_H
#define PROFPLUG_FORMAT_WALL_H

#include "locks.h"

enum pp_cause {
#define PP_CAUSE(name, text) PP_CAUSE_##name,
#include "profplug/causes.def"
    PP_CAUSES,
};

/* The time that one path of one thread spent on one cause. */
struct pp_wall_time {
    struct pp_record record;
    pp_ref node;
    uint32_t cause; /* enum pp_cause */
    pp_ref detail;  /* a string, a lock class, or 0 */
    /* If this is set, the record is not part of WALL_TIME. It explains the wait `waiter`, another
       pp_wall_time: for `ns` of that wait, the holder or signaller was at this node, with this
       cause. */
    pp_ref waiter;
    uint64_t count, ns;
    uint64_t hash; /* the runtime's own */
};

/* What a wait is for, if only another thread of the process can end it. The comment on each says
   what pp_open_wait.subject is. */
enum pp_awaited {
    PP_AWAITS_OUTSIDE,     /* anything else; a descriptor, or -1 */
    PP_AWAITS_LOCK,        /* pp_thread.awaited; for a condition, the address of its mutex */
    PP_AWAITS_THREAD,      /* its thread_pointer */
    PP_AWAITS_ONCE,        /* the address of the pthread_once_t */
    PP_AWAITS_INITIALIZER, /* the address of a static variable's guard */
};

/* A call that may block, and has not returned. */
struct pp_open_wait {
    pp_ticks since; /* 0 if there is none */
    uint64_t subject;
    pp_ref node, detail; /* as in pp_wall_time, but the node may be 0 */
    uint16_t cause;      /* enum pp_cause */
    uint16_t awaits;     /* enum pp_awaited */
    uint16_t is_timed;
    uint16_t is_shared; /* another process may be able to end it */
};

/* A function or a region that `slow` measures. */
struct pp_slow_subject {
    struct pp_record record;
    uint32_t function; /* or 0 */
    pp_ref region;     /* its name, or 0 */
    uint64_t over_ns;  /* faster calls were not kept */
    /* Calls that an exception or a jump left. When is not known, so they are in no figure. */
    uint64_t abandoned;
    /* Whether a call may end in a jump that probes cannot follow, and is then measured up to it. */
    uint32_t may_be_cut_short;
};

/* How long one thread's calls of it took. */
struct pp_slow_times {
    struct pp_record record;
    pp_ref subject;
    pp_ticks worth_keeping; /* the runtime's own */
    pp_ticks total, longest;
    uint64_t buckets[PP_HISTOGRAM_BUCKETS];
};

/* What a slow call spent at one path on one cause. */
struct pp_slow_part {
    pp_ref time;    /* a pp_wall_time, which says where and on what */
    uint32_t count; /* of waits, or of CPU samples */
    uint64_t ns;    /* 0 for samples */
    /* These describe the longest of the waits, and may be 0. `waker` is the node at which another
       thread took the lock or gave the signal. `waker_time` is the pp_wall_time in which that
       thread spent most of the wait. */
    pp_ref waker, waker_time;
};

enum { PP_SLOW_PARTS = 32, PP_SLOW_EVENTS = 8, PP_SLOW_EVENT_WORDS = 5 };

/* A slow call's events are looked for among this many of its thread's latest. */
enum { PP_RECENT_EVENTS = 256 };

/* One of the program's own events. */
struct pp_slow_event {
    pp_ticks when;
    uint64_t label; /* name:code, as in the trace */
    uint32_t kind;  /* enum pp_event */
    uint32_t count; /* of values or bytes; `data` has as many as fit */
    uint64_t data[PP_SLOW_EVENT_WORDS];
};

/* One of a subject's slowest calls. A slower one may take its place, so a reader of a live file
   copies it, and then checks that `ended` stands. */
struct pp_slow_call {
    struct pp_record record;
    pp_ref subject;
    int32_t tid;
    char thread_name[16];
    pp_ticks began, ended; /* `ended` is 0 while it is being written */
    pp_ticks known_since;  /* the journal reaches back to here; `began` if it covers the call */
    uint64_t unlisted_ns;  /* of the waits that found no room among the parts */
    uint32_t minor_faults, major_faults;
    uint32_t part_count, event_count;
    struct pp_slow_part parts[PP_SLOW_PARTS];
    struct pp_slow_event events[PP_SLOW_EVENTS]; /* of more than fit, the first and the last */
};

#endif
