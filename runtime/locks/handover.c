#include "locks/handover.h"

#include "wall/ledger.h"

#include <linux/futex.h>

void pp_keep_handovers(struct pp_lock *lock) {
    if (pp_load(&lock->handovers))
        return;
    pp_enter_critical();
    if (!lock->handovers)
        pp_publish(&lock->handovers, pp_allocate(sizeof(struct pp_handovers)));
    pp_leave_critical();
}

/* OLD is leaving the ring. It replaces the longest dropped hold if it is longer, or if that one
   ended more than its own length ago. */
static void drop(struct pp_handovers *handovers, const struct pp_handover *old) {
    const struct pp_handover *longest = &handovers->longest_dropped;
    pp_ticks length = longest->to - longest->from;
    if (old->to - old->from >= length || old->to > longest->to + length)
        handovers->longest_dropped = *old;
}

/* Readers of a rwlock and posters of a semaphore may get here at once. At worst that mixes the
   fields of two true handovers. */
static void note(struct pp_lock *lock, struct pp_node *node, pp_ticks from, pp_ticks now) {
    if (pp_counts_wall()) {
        pp_settle_wall_if_due(now);
        pp_keep_handovers(lock);
    }
    struct pp_handovers *handovers = pp_load(&lock->handovers);
    if (!handovers)
        return;
    uint32_t index = handovers->count;
    drop(handovers, &handovers->recent[index]);
    handovers->recent[index] = (struct pp_handover){pp_local.seat, node, from, now};
    pp_publish(&handovers->count, (index + 1) % PP_RECENT_HANDOVERS);
}

/* The exact form of pp_may_be_awaited. The futex word of some kinds of mutex also holds the owner's
   id or a priority, which that takes for waiters. */
static bool is_awaited(void *address, enum pp_lock_family family) {
    enum { BELOW_PRIORITY = 0x7ffff };
    const struct __pthread_mutex_s *mutex = &((const pthread_mutex_t *)address)->__data;
    if (family != PP_FAMILY_MUTEX)
        return pp_may_be_awaited(address, family);
    if ((mutex->__kind & PP_MUTEX_TYPE) == PP_LOCK_RECURSIVE && mutex->__count > 1)
        return false;
    unsigned word = (unsigned)pp_load(&mutex->__lock);
    return mutex->__kind & (PP_MUTEX_ROBUST | PP_MUTEX_INHERIT) ? word & FUTEX_WAITERS
                                                                : (word & BELOW_PRIORITY) > 1;
}

/* Under lock:contended a holder knows nothing of its lock until it lets go. It then takes the blame
   for all the waiting that has built up. */
static pp_ticks take_blame(struct pp_lock *lock, pp_ticks now) {
    if (!(pp.counting & PP_WORD_LOCK_CONTENDED) || !pp_has_waiters(lock))
        return 0;
    uint64_t waiting = pp_waiting_until(lock, now);
    uint64_t earlier = __atomic_exchange_n(&lock->waiting_blamed, waiting, __ATOMIC_RELAXED);
    return (int64_t)(waiting - earlier) > 0 ? (waiting - earlier) >> PP_WAITER_BITS : 0;
}

void pp_hand_over(void *address, enum pp_lock_family family, const struct pp_caller *caller) {
    if (!is_awaited(address, family))
        return;
    struct pp_lock *lock = pp_find_lock(address, family);
    if (!lock && !(lock = pp_add_lock(address, family, pp_place_of(caller))))
        return;
    pp_ticks now = pp_now();
    pp_ticks previous = lock->handed_over;
    lock->handed_over = now;
    pp_ticks blame = take_blame(lock, now);
    bool may_be_shared = lock->flags & (PP_LOCK_PROCESS_SHARED | PP_LOCK_ROBUST);
    if (!(pp.counting & PP_LOCK_WORDS) ||
        !(blame || may_be_shared || lock->handovers || pp_counts_wall()))
        return;

    const struct pp_held *held = pp_find_held(lock);
    bool is_timed = held && held->counted;
    struct pp_lock_use *use =
        is_timed ? pp_at(held->use) : pp_use_at(pp_node_of(caller), lock, PP_EXCLUSIVE);
    if (!use)
        return;
    use->blame += blame;
    if (may_be_shared)
        use->blocking += is_timed && now > held->since ? now - held->since : 1;
    pp_ticks from = held && held->since > previous ? held->since : previous;
    note(lock, pp_at(use->node), from < now ? from : now, now);
}

void pp_note_signal(struct pp_lock *lock, const struct pp_caller *caller, pp_ticks now) {
    if (pp_counts_wall())
        note(lock, pp_node_of(caller), now, now);
}

size_t pp_handovers_since(const struct pp_lock *lock, pp_ticks since,
                          struct pp_handover found[PP_RECENT_HANDOVERS + 1]) {
    const struct pp_handovers *handovers = pp_load(&lock->handovers);
    uint32_t next = handovers ? pp_load(&handovers->count) + PP_RECENT_HANDOVERS : 0;
    size_t count = 0;
    for (; handovers && count <= PP_RECENT_HANDOVERS; count++) {
        found[count] = count < PP_RECENT_HANDOVERS
                           ? handovers->recent[(next - 1 - count) % PP_RECENT_HANDOVERS]
                           : handovers->longest_dropped;
        if (found[count].to <= since || !found[count].seat || !found[count].node)
            break;
        found[count].from = found[count].from > since ? found[count].from : since;
    }
    return count;
}

void pp_explain_by_holders(struct pp_stretch *wait, const struct pp_lock *lock) {
    struct pp_handover holds[PP_RECENT_HANDOVERS + 1];
    size_t count = pp_handovers_since(lock, wait->from, holds);
    for (const struct pp_handover *hold = holds; hold < holds + count; hold++)
        pp_explain_wait(wait, hold->seat, hold->node, hold->from, hold->to);
}

void pp_explain_by_signaller(struct pp_stretch *wait, const struct pp_lock *lock) {
    struct pp_handover signals[PP_RECENT_HANDOVERS + 1];
    if (pp_handovers_since(lock, wait->from, signals))
        pp_explain_wait(wait, signals[0].seat, signals[0].node, wait->from, signals[0].to);
}
