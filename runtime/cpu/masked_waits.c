/* The wrappers of sigsuspend, ppoll and their kin. The kernel puts the old mask back as the first
   handler returns. If that were a sample's, the signal that ended the wait would be blocked again
   before its own handler had run. So the thread's timer stands still during such a call. */
#include "cpu/sampler.h"
#include "paths/capture.h"
#include "wall/waits.h"

static long wait_under_mask(const struct pp_call *call, enum pp_cause cause, const char *detail,
                            bool has_mask) {
    uint64_t paused_at_ns = has_mask ? pp_pause_samples() : 0;
    uint32_t recording = pp.identity;
    long result = pp_wait_in(pp_pass_on, call, cause, detail, -1);
    if (paused_at_ns && recording == pp.identity && pp_local.seat) /* a handler may have forked */
        pp_charge_pause(pp_node_of(call->caller), paused_at_ns);
    if (paused_at_ns)
        pp_resume_samples();
    return result;
}

/* With neither a mask nor `wall`, a wrapper only jumps on. */
#define PP_MASKED_WAIT_CALL(name, shown, cause, mask)                                              \
    __attribute__((noinline)) static long seen_##name(long a, long b, long c, long d, long e,      \
                                                      long f) {                                    \
        struct pp_call call = {pp_real[PP_CALL_##name], {a, b, c, d, e, f}, .caller = &PP_CALLER}; \
        return wait_under_mask(&call, PP_CAUSE_##cause, shown, call.arguments[mask]);              \
    }                                                                                              \
    PP_WRAPPER long __wrap_##name(long a, long b, long c, long d, long e, long f) {                \
        bool has_mask = (const long[]){a, b, c, d, e, f}[mask];                                    \
        return pp_counts_wall() || (has_mask && (pp.counting & PP_WORD_CPU))                       \
                   ? seen_##name(a, b, c, d, e, f)                                                 \
                   : pp_real[PP_CALL_##name](a, b, c, d, e, f);                                    \
    }
#include "profplug/wrapped_calls.def"
