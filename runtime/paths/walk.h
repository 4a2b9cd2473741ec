/* Unwinding a thread's stack into the frames of a path. Only while signals are held. */
#ifndef PROFPLUG_RUNTIME_WALK_H
#define PROFPLUG_RUNTIME_WALK_H

#include "code/instructions.h"
#include "code/wrappers.h"
#include "unwind/step.h"

enum { PP_MOST_FRAMES = 1024, PP_MOST_READS = 2 * PP_MOST_FRAMES + 64 };

/* How a thread began. What is not known is 0. */
struct pp_thread_start {
    uintptr_t routine, return_address;
    uintptr_t stack_top, stack_size;
    const struct pp_node *creator;
    pp_ticks created;
};

struct pp_walked_frame {
    struct pp_instruction *instruction;
    uintptr_t sp; /* before the call that made the frame */
};

/* A word of the stack that decided where a walk went. */
struct pp_stack_word {
    const uintptr_t *slot;
    uintptr_t value;
};

struct pp_walk {
    struct pp_unwinder unwinder; /* first, since its callback is given only that */
    struct pp_code_cursor cursor;
    const struct pp_thread_start *start;
    uintptr_t readable_page;
    long memory; /* for another thread's stack: a descriptor of /proc/self/mem */
    enum pp_address_kind next_kind;
    bool is_over;
    bool has_gap; /* it ended before the root */
    bool has_own_code;
    bool is_on_new_page;              /* the last word that it read was the first of its page */
    bool has_leapt;                   /* to what may be another stack, which need not stay mapped */
    uint32_t frame_count, read_count; /* read_count may pass PP_MOST_READS */
    struct pp_walked_frame frames[PP_MOST_FRAMES + 2]; /* innermost first */
    struct pp_stack_word reads[PP_MOST_READS];
};

/* Learns where makecontext's stacks end. */
void pp_prepare_walks(void);

/* Starts a walk at CALLER. FP points to a copy of the caller's frame pointer. If the walk needs
   that, it reads it there like a stack word, and so the cache checks it too. */
void pp_walk_from_call(struct pp_walk *walk, const struct pp_caller *caller, const uintptr_t *fp);
void pp_walk_from_signal(struct pp_walk *walk, const ucontext_t *context);

/* For a thread that is blocked in the kernel, of which only PC and SP are known. It may wake and
   unmap its stack meanwhile, so that is read through MEMORY. */
void pp_walk_from_outside(struct pp_walk *walk, const struct pp_thread_start *start, uintptr_t pc,
                          uintptr_t sp, long memory);

/* Takes one step outwards. It adds that frame unless it is the runtime's, and before it any
   function that is known to have left by a tail call. Returns false once the walk is over. */
bool pp_walk_on(struct pp_walk *walk);

bool pp_is_in_probe_stub(uintptr_t pc);

/* Walks to the end, and drops the start-up code that lies outside the path's root. */
void pp_finish_walk(struct pp_walk *walk);

#endif
