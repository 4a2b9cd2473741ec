/* Threads and their shadow stacks. */
#ifndef PROFPLUG_FORMAT_THREADS_H
#define PROFPLUG_FORMAT_THREADS_H

#include "records.h"

enum pp_thread_state { PP_THREAD_LIVE, PP_THREAD_FINISHED };

/* A finished thread's record and paths pass to a later thread, by preference one with the same
   start routine. The other fields describe the latest of them. */
struct pp_thread {
    struct pp_record record;
    int32_t tid;
    uint32_t state;        /* enum pp_thread_state */
    uint64_t thread_count; /* how many threads its paths add up */
    char name[16];         /* NUL-terminated */
    pp_ticks started, ended;
    pp_ref stack, held_locks;

    /* The lock or condition that it is waiting for, or 0. */
    pp_ref awaited, awaited_use;
    pp_ticks waiting_since;
    uint32_t wait_is_timed;

    uint64_t events_dropped; /* after a `stop` buffer or the file filled up */
    pp_ticks dropping_since;

    /* With PP_WORD_TIME: what has passed since then is not yet in the innermost frame's node. */
    pp_ticks timed_until;
};

enum {
    PP_FRAME_FUNCTION = (1 << 26) - 1,
    PP_FRAME_HELD = 1 << 26,    /* it left by a tail call, and stays while the callee runs */
    PP_FRAME_GONE = 1 << 27,    /* and that callee has taken its place */
    PP_FRAME_UNTIMED = 1 << 28, /* by throttle */
};

struct pp_frame {
    uint32_t function; /* with PP_FRAME_ flags */
    pp_ref node;       /* 0 until an event needs it */
    uint64_t sp;
    pp_ticks entered; /* for throttle only */
};

/* The part of a stack that probes write. */
struct pp_shadow {
    /* Offsets from this struct: of the innermost frame, and of the end of the frames. An empty
       stack's top is negative; one past the depth limit has top >= limit. */
    int32_t top, limit;
    /* 2 * function + 1 while a short leaf function runs above the innermost frame, else even. */
    uint32_t leaf;
    pp_ref last_call; /* a node, or 0: its latest call has yet to be added to its `calls` */
};

struct pp_stack {
    struct pp_record record;
    uint64_t no_frame; /* 0, where probes look for the caller of the first frame */
    struct pp_shadow shadow;
    struct pp_frame frames[];
};

/* How many frames are in use and stored. */
static inline uint32_t pp_shadow_depth(int32_t top, int32_t limit) {
    int64_t end = (int64_t)top + (int64_t)sizeof(struct pp_frame);
    int64_t bytes = (end < limit ? end : limit) - (int64_t)sizeof(struct pp_shadow);
    return bytes > 0 ? (uint32_t)(bytes / (int64_t)sizeof(struct pp_frame)) : 0;
}

/* Whether paths leave out frames[i], because it tail-called a plugin-built function. Such a callee
   starts exactly `hold_gap` bytes down the real stack. The root always stays. */
static inline bool pp_frame_is_hidden(const struct pp_frame *frames, uint32_t i, uint32_t depth,
                                      uint32_t hold_gap) {
    if (!(frames[i].function & PP_FRAME_FUNCTION) || (frames[i].function & PP_FRAME_GONE))
        return true;
    return i > 0 && i + 1 < depth && (frames[i].function & PP_FRAME_HELD) &&
           frames[i].sp - frames[i + 1].sp == hold_gap;
}

#endif
