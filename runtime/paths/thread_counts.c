#include "paths/thread_counts.h"

/* A thread counts in THREAD_LIVE while HAS_ENDED is its only flag. To claim one is to join or
   detach it. */
enum { HAS_ENDED = 1, IS_CLAIMED = 2, IS_UNCOUNTED = 4 };

/* There is one of these for each pthread_t. They stay few, because libc reuses stacks and their
   ids. */
struct fate {
    pp_ref gauge;
    uint32_t flags;
};

static PP_PER_RECORDING struct pp_map fates;

struct pp_tally *pp_thread_tally_at(struct pp_node *node) {
    return node && (pp.counting & ~PP_WORD_CONTROL) ? pp_tally_at(node, PP_THREADS) : NULL;
}

void pp_note_new_thread(pthread_t thread, pp_ref gauge) {
    struct fate *fate = pp_map_get(&fates, thread);
    if (!fate && gauge && pp_map_reserve(&fates) && (fate = pp_allocate(sizeof *fate)))
        pp_map_put(&fates, thread, fate);
    if (fate)
        *fate = (struct fate){gauge, gauge ? 0 : IS_UNCOUNTED};
}

/* Sets or clears FLAG, and returns whether that changed it. */
static bool set_flag(struct fate *fate, uint32_t flag, bool is_set) {
    pp_ref gauge = fate->gauge;
    uint32_t before = is_set ? __atomic_fetch_or(&fate->flags, flag, __ATOMIC_ACQ_REL)
                             : __atomic_fetch_and(&fate->flags, ~flag, __ATOMIC_ACQ_REL);
    uint32_t after = is_set ? before | flag : before & ~flag;
    if (before != after && after == HAS_ENDED)
        pp_raise_gauge(gauge, &pp.header->unjoined_threads, 1, 1);
    else if (before != after && before == HAS_ENDED)
        pp_lower_gauge(gauge, &pp.header->unjoined_threads, 1, 1);
    return before != after;
}

void pp_note_thread_ended(void) {
    struct fate *fate = pp_map_get(&fates, pthread_self());
    if (fate)
        set_flag(fate, HAS_ENDED, true);
}

/* The claim comes first, since afterwards the pthread_t may be another thread's. */
long pp_claim_thread(long (*handle)(const struct pp_call *), const struct pp_call *call) {
    pthread_t thread = (pthread_t)call->arguments[0];
    struct fate *fate =
        pp.tracked && !pp_local.suspensions && thread ? pp_map_get(&fates, thread) : NULL;
    bool has_claimed = fate && set_flag(fate, IS_CLAIMED, true);
    long result = handle(call);
    if (has_claimed && (int)result != 0)
        set_flag(fate, IS_CLAIMED, false);
    return result;
}

void pp_uncount_threads(void) {
    pp_enter_critical();
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(&fates, entry));)
        set_flag(entry->value, IS_UNCOUNTED, true);
    pp_leave_critical();
}

PP_DEFINE_WRAPPER(pthread_detach, pp_claim_thread(pp_pass_on, &call))
PP_DEFINE_WRAPPER(thrd_detach, pp_claim_thread(pp_pass_on, &call))
PP_DEFINE_WRAPPER(pthread_tryjoin_np, pp_claim_thread(pp_pass_on, &call))
