/* Entering and leaving functions, in the general form: the shadow stack, and with it the counts,
   times and trace. hooks.c and the inline probes have faster forms of the common cases. All here
   need the thread seated. */
#ifndef PROFPLUG_RUNTIME_FRAMES_H
#define PROFPLUG_RUNTIME_FRAMES_H

#include "paths/shadow.h"

/* Gives NODE the time since the thread's last probe. */
PP_INLINE void pp_charge_time(struct pp_node *node, pp_ticks now) {
    struct pp_thread *thread = pp_local.thread;
    pp_ticks since = thread->timed_until;
    /* A signal handler's probes may have run since NOW was read. */
    if (pp_unlikely(now < since))
        return;
    thread->timed_until = now;
    pp_own_add((uint64_t *)&node->own_ticks, now - since - pp.probe_ticks);
}

void pp_enter_frame(uint32_t function, uintptr_t sp);
void pp_leave_frame(void);

/* Leaves frames until only DEPTH remain. */
void pp_leave_frames(uint32_t depth);

/* Leaves the frames that a jump to real stack position SP passes over. */
void pp_leave_frames_below(uintptr_t sp);

/* Control has arrived in FUNCTION, at SP, without the frames above it returning. */
void pp_resync(uint32_t function, uintptr_t sp);

/* The innermost function, at SP, is about to jump to another. Returns whether it must be held. */
bool pp_prepare_tail_call(uintptr_t sp, uintptr_t jump, bool callee_is_probed);

/* Puts DEPTH saved frames in place of the present ones, with no call counted. KEEP_NODES says that
   they were saved from this seat. */
void pp_replace_frames(const struct pp_frame *frames, uint32_t depth, bool keep_nodes);

#endif
