#include "timeline/breakdown.h"

#include "base/pool.h"

#include <sys/param.h>

/* Deeper calls count as their caller's own time, though their waits are still shown. */
enum { DEEPEST_PART = 64 };

struct breakdown *breakdown_of(struct interval interval, size_t outer_frames) {
    struct breakdown *breakdown = NEW(struct breakdown);
    breakdown->interval = interval;
    breakdown->outer_frames = outer_frames;
    breakdown->root.ns = breakdown->root.own_ns = interval_ns(interval);
    breakdown->root.count = 1;
    return breakdown;
}

struct interval overlap_of(struct interval interval, const struct event *event) {
    return (struct interval){event->thread, MAX(interval.from_ns, event->since_ns),
                             MIN(interval.to_ns, event->ns)};
}

static struct part *child_for(struct breakdown *breakdown, struct part *parent,
                              const struct activity *activity) {
    struct part wanted = {parent, activity->function, .awaited = activity->awaited};
    size_t known = breakdown->parts.entries.count;
    struct part *part = MAP_INTERN(&breakdown->parts, &wanted, ns);
    if (breakdown->parts.entries.count > known)
        list_add(&parent->children, part);
    return part;
}

struct measurer {
    struct breakdown *breakdown;
    /* A cache by depth: the part that the activity with this serial belongs to. */
    struct {
        uint64_t serial;
        struct part *part;
    } known[DEEPEST_PART];
};

/* The part of the first COUNT activities inside the outer frames. */
static struct part *part_for(struct measurer *measurer, const struct activity *inside,
                             size_t count) {
    size_t depth = count;
    while (depth && measurer->known[depth - 1].serial != inside[depth - 1].serial)
        depth--;
    struct part *part = depth ? measurer->known[depth - 1].part : &measurer->breakdown->root;
    for (; depth < count; depth++) {
        part = child_for(measurer->breakdown, part, &inside[depth]);
        measurer->known[depth].serial = inside[depth].serial;
        measurer->known[depth].part = part;
    }
    return part;
}

static void add_to_part(struct measurer *measurer, const struct event *event,
                        struct interval overlap) {
    const struct activities *stack = &event->thread->stack;
    size_t outer = measurer->breakdown->outer_frames;
    if (stack->count <= outer || (stack->count - outer > DEEPEST_PART && !event->use))
        return;
    struct part *parent =
        part_for(measurer, stack->items + outer, MIN(stack->count - outer - 1, DEEPEST_PART));
    struct part *part = child_for(measurer->breakdown, parent, event->activity);
    int64_t ns = interval_ns(overlap);
    parent->own_ns -= ns;
    part->own_ns += ns;
    part->ns += ns;
    part->count++;
    if (ns > interval_ns(part->longest)) {
        part->longest = overlap;
        part->longest_failed = event->has_failed;
        part->longest_is_cut = event->unseen || ns < event->ns - event->since_ns;
        bool is_condition = event->use && event->use->mode == PP_CONDITION;
        part->lock = is_condition ? event->thread->last_released : event->use;
    }
}

static void measure_event(void *context, const struct event *event) {
    const struct list *by_thread = context;
    if (event->kind != EVENT_EXIT && event->kind != EVENT_WAKE && event->kind != EVENT_END)
        return;
    LIST_EACH (struct measurer, measurer, &by_thread[event->thread->id]) {
        struct breakdown *breakdown = measurer->breakdown;
        struct interval overlap = overlap_of(breakdown->interval, event);
        if (interval_ns(overlap) <= 0)
            continue;
        if (event->kind != EVENT_END) {
            add_to_part(measurer, event, overlap);
        } else if (interval_ns(overlap) > breakdown->region_ns) {
            breakdown->region_ns = interval_ns(overlap);
            breakdown->region = event->activity->region;
        }
    }
}

static int longest_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct part *)a)->ns, ((const struct part *)b)->ns);
}

void breakdowns_measure(struct timeline *timeline, const struct list *breakdowns) {
    struct list *by_thread = NEW_ARRAY(struct list, timeline->threads.count + 1);
    int64_t until_ns = 0;
    LIST_EACH (struct breakdown, breakdown, breakdowns) {
        struct measurer *measurer = NEW(struct measurer);
        measurer->breakdown = breakdown;
        list_add(&by_thread[breakdown->interval.thread->id], measurer);
        until_ns = MAX(until_ns, breakdown->interval.to_ns);
    }
    timeline_play(timeline, until_ns, measure_event, by_thread);
    LIST_EACH (struct breakdown, breakdown, breakdowns) {
        list_sort(&breakdown->root.children, longest_first);
        LIST_EACH (struct part, part, &breakdown->parts.entries)
            list_sort(&part->children, longest_first);
    }
}

/* Each thread has a traced_use of its own for a line. */
static bool are_alike(const struct part *a, const struct part *b) {
    return a->awaited && b->awaited ? a->awaited->name == b->awaited->name &&
                                          a->awaited->place.file == b->awaited->place.file &&
                                          a->awaited->place.line == b->awaited->place.line
                                    : a->function == b->function;
}

const struct part *matching_part(const struct breakdown *other, const struct part *part) {
    struct list path = {0};
    for (; part->parent; part = part->parent)
        list_add(&path, part);
    const struct part *match = &other->root;
    while (match && path.count) {
        const struct part *step = path.items[--path.count];
        const struct list *children = &match->children;
        match = NULL;
        LIST_EACH (const struct part, child, children)
            if (!match && are_alike(child, step))
                match = child;
    }
    return match;
}
