/* Who a wait was waiting for. */
#include "timeline/breakdown.h"

#include "base/pool.h"

#include <sys/param.h>

enum { MOST_STEPS = 4, MOST_STALLS = 3, LEAST_SHARE = 10 /* a tenth */ };

struct holder {
    const struct traced_thread *thread;
    const struct traced_use *use;
    int64_t ns, count;
    struct stretch longest;
};

static int longest_stall_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct stall *)a)->part->ns, ((const struct stall *)b)->part->ns);
}

static void list_stalls(struct breakdown *breakdown) {
    LIST_EACH (const struct part, part, &breakdown->parts.entries) {
        if (!part->awaited || !part->count || part->ns < breakdown->root.ns / LEAST_SHARE)
            continue;
        struct stall *stall = NEW(struct stall);
        stall->part = part;
        list_add(&breakdown->stalls, stall);
    }
    list_sort(&breakdown->stalls, longest_stall_first);
    breakdown->stalls.count = MIN(breakdown->stalls.count, MOST_STALLS);
}

static void note_hold(struct stall *stall, const struct event *event, struct stretch overlap) {
    struct holder wanted = {event->thread, .use = event->use};
    struct holder *holder = MAP_INTERN(&stall->holders, &wanted, ns);
    holder->ns += stretch_ns(overlap);
    holder->count++;
    if (stretch_ns(overlap) > stretch_ns(holder->longest))
        holder->longest = overlap;
}

static void note_event(void *context, const struct event *event) {
    if (event->kind != EVENT_RELEASE && event->kind != EVENT_SIGNAL)
        return;
    LIST_EACH (struct stall, stall, (const struct list *)context) {
        const struct part *part = stall->part;
        const struct traced_thread *waiter = part->longest.thread;
        struct stretch overlap = overlap_of(part->longest, event);
        if (event->use->lock != part->awaited->lock || event->thread->process != waiter->process ||
            event->thread == waiter || stretch_ns(overlap) < 0)
            continue;
        if (event->kind == EVENT_RELEASE && stretch_ns(overlap)) {
            note_hold(stall, event, overlap);
        } else if (event->kind == EVENT_SIGNAL && !part->longest_failed) {
            stall->culprit = event->thread;
            stall->use = event->use;
            stall->signalled_ns = event->ns;
        }
    }
}

static void choose_culprit(struct stall *stall) {
    struct stretch meanwhile = stall->part->longest;
    LIST_EACH (const struct holder, holder, &stall->holders.entries) {
        stall->others_held_ns += holder->ns;
        if (holder->ns <= stall->held_ns)
            continue;
        stall->culprit = holder->thread;
        stall->use = holder->use;
        stall->held_ns = holder->ns;
        stall->hold_count = holder->count;
        meanwhile = holder->longest;
    }
    stall->others_held_ns -= stall->held_ns;
    if (!stall->culprit)
        return;
    meanwhile.thread = stall->culprit;
    meanwhile.from_ns = MAX(meanwhile.from_ns, stall->culprit->start_ns);
    meanwhile.to_ns = stall->held_ns ? meanwhile.to_ns : stall->signalled_ns;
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
            until_ns = MAX(until_ns, breakdown->stretch.to_ns);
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
