/* Finds the thread that a wait was waiting for. */
#include "timeline/breakdown.h"

#include "base/pool.h"

#include <sys/param.h>

enum { MOST_STEPS = 4, MOST_STALLS = 3, LEAST_SHARE = 10 /* a tenth */ };

static int longest_stall_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct stall *)a)->part->ns, ((const struct stall *)b)->part->ns);
}

static void list_stalls(struct breakdown *breakdown) {
    LIST_EACH (const struct part, part, &breakdown->parts.entries) {
        if (!part->awaited || part->awaited->is_off_cpu || !part->count ||
            part->ns < breakdown->root.ns / LEAST_SHARE)
            continue;
        struct stall *stall = NEW(struct stall);
        stall->part = part;
        stall->signalled_ns = part->longest.from_ns;
        list_add(&breakdown->stalls, stall);
    }
    list_sort(&breakdown->stalls, longest_stall_first);
    breakdown->stalls.count = MIN(breakdown->stalls.count, MOST_STALLS);
}

/* A condition's waiter wants its mutex only once it has been signalled. */
static void note_hold(struct stall *stall, const struct event *event) {
    const struct part *part = stall->part;
    struct interval overlap =
        overlap_of((struct interval){NULL, stall->signalled_ns, part->longest.to_ns}, event);
    if (!part->lock || event->use->lock != part->lock->lock || interval_ns(overlap) <= 0 ||
        (part->awaited->mode == PP_CONDITION && !stall->signaller))
        return;
    struct holder wanted = {event->thread, .use = event->use};
    struct holder *holder = MAP_INTERN(&stall->holders, &wanted, ns);
    holder->ns += interval_ns(overlap);
    holder->count++;
    if (interval_ns(overlap) > interval_ns(holder->longest))
        holder->longest = overlap;
}

static void note_signal(struct stall *stall, const struct event *event) {
    const struct part *part = stall->part;
    if (event->use->lock != part->awaited->lock || part->longest_failed ||
        interval_ns(overlap_of(part->longest, event)) < 0)
        return;
    stall->signaller = event->thread;
    stall->signal = event->use;
    stall->signalled_ns = event->ns;
    LIST_EACH (struct holder, holder, &stall->holders.entries)
        *holder = (struct holder){holder->thread, .use = holder->use};
}

static void note_event(void *context, const struct event *event) {
    if (event->kind != EVENT_RELEASE && event->kind != EVENT_SIGNAL)
        return;
    LIST_EACH (struct stall, stall, (const struct list *)context) {
        const struct traced_thread *waiter = stall->part->longest.thread;
        if (event->thread->process == waiter->process && event->thread != waiter)
            (event->kind == EVENT_RELEASE ? note_hold : note_signal)(stall, event);
    }
}

static void choose_culprit(struct stall *stall) {
    int64_t held_ns = 0;
    LIST_EACH (const struct holder, holder, &stall->holders.entries) {
        stall->others_held_ns += holder->ns;
        stall->holder = holder->ns > held_ns ? holder : stall->holder;
        held_ns = MAX(held_ns, holder->ns);
    }
    stall->others_held_ns -= held_ns;
    struct interval wait = stall->part->longest;
    struct interval meanwhile = {stall->signaller, wait.from_ns, stall->signalled_ns};
    if (MAX(held_ns, interval_ns(meanwhile)) <= interval_ns(wait) / LEAST_SHARE)
        return;
    stall->blames_holder = held_ns > interval_ns(meanwhile);
    stall->blamed = stall->signal;
    if (stall->holder && stall->blames_holder) {
        meanwhile = stall->holder->longest;
        stall->blamed = stall->holder->use;
    }
    meanwhile.from_ns = MAX(meanwhile.from_ns, meanwhile.thread->start_ns);
    stall->meanwhile = breakdown_of(meanwhile, 0);
}

void breakdowns_explain(struct timeline *timeline, struct list breakdowns) {
    for (int step = 0; step < MOST_STEPS; step++) {
        struct list stalls = {0};
        int64_t until_ns = 0;
        LIST_EACH (struct breakdown, breakdown, &breakdowns) {
            list_stalls(breakdown);
            LIST_EACH (struct stall, stall, &breakdown->stalls)
                list_add(&stalls, stall);
            until_ns = MAX(until_ns, breakdown->interval.to_ns);
        }
        if (stalls.count)
            timeline_play(timeline, until_ns, note_event, &stalls);
        breakdowns = (struct list){0};
        LIST_EACH (struct stall, stall, &stalls) {
            choose_culprit(stall);
            if (stall->meanwhile)
                list_add(&breakdowns, stall->meanwhile);
        }
        if (!breakdowns.count)
            return;
        breakdowns_measure(timeline, &breakdowns);
    }
}
