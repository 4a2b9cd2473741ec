#include "locks/cycles.h"

#include "base/recording.h"
#include "paths/problems.h"

enum {
    /* Searches hold the program up, so they have a budget of steps that each new edge adds to. */
    STEPS_PER_EDGE = 256,
    MOST_STEPS_OWED = 1 << 25,
    MOST_EDGES_COMPARED = 8,
};

enum verdict { HARMLESS, SUSPECT, CAN_HANG };

static PP_PER_RECORDING uint32_t search_number, steps_owed;
static PP_PER_RECORDING int32_t nesting_tid; /* of every edge so far, or PP_SEVERAL_THREADS */

/* A reader does not wait for a reader. */
static bool can_block(const struct pp_edge *taking, const struct pp_edge *holding) {
    return !(taking->taken_shared && holding->held_shared);
}

/* Whether an outer lock keeps two threads from being at these two edges at once. */
static bool share_guard(const struct pp_edge *one, const struct pp_edge *other) {
    const struct pp_circumstances *a = &one->circumstances, *b = &other->circumstances;
    for (size_t i = 0; i < a->guard_count; i++)
        for (size_t j = 0; j < b->guard_count; j++)
            if (a->guards[i] / 2 == b->guards[j] / 2 && !(a->guards[i] & b->guards[j] & 1))
                return true;
    return false;
}

/* Whether NEXT could be part of one hang with the edges from FIRST to LAST. */
static bool can_follow(const struct pp_edge *first, const struct pp_edge *last,
                       const struct pp_edge *next) {
    if (!can_block(last, next) || share_guard(first, next))
        return false;
    for (int i = 0; last && i < MOST_EDGES_COMPARED; i++, last = last->reached_by)
        if (share_guard(next, last))
            return false;
    return true;
}

/* The first valid edge at or after LINK. Edges of destroyed locks are unlinked on the way. */
static struct pp_edge *next_standing(struct pp_edge **link) {
    while (*link && !pp_edge_stands(*link))
        *link = (*link)->next;
    steps_owed++;
    return *link;
}

static struct pp_edge *first_follower(const struct pp_edge *edge) {
    return next_standing((struct pp_edge **)&edge->to.vertex->edges);
}

static struct pp_edge *queue_after(struct pp_edge *last, struct pp_edge *edge) {
    edge->next_queued = NULL;
    return last->next_queued = edge;
}

/* Each lock has a rank, and no edge leads to a lower one. So all locks on a cycle have the same
   rank. This raises everything that FIRST leads to above FIRST's start. If the start itself is
   raised, it is on a cycle, and the result is true. Ranks soon match the program's order, and then
   a new edge needs no search. */
static bool lift_followers(struct pp_edge *first) {
    uint32_t rank = first->from.vertex->rank + 1;
    if (first->to.vertex->rank >= rank)
        return false;
    first->to.vertex->rank = rank;
    first->next_queued = NULL;
    struct pp_edge *last = first;
    for (struct pp_edge *edge = first; edge && steps_owed < MOST_STEPS_OWED;
         edge = edge->next_queued) {
        for (struct pp_edge *next = first_follower(edge); next; next = next_standing(&next->next)) {
            if (next->to.vertex->rank < rank) {
                next->to.vertex->rank = rank;
                last = queue_after(last, next);
            }
        }
    }
    return first->from.vertex->rank == rank;
}

/* What the cycle that ends with LAST is. */
static enum pp_problem_kind kind_of_cycle(const struct pp_edge *last) {
    if (last->joins_classes)
        return PP_ORDER_OF_CLASSES;
    bool has_one_thread = last->circumstances.tid != PP_SEVERAL_THREADS, has_new_lock = false;
    for (const struct pp_edge *edge = last; edge; edge = edge->reached_by, steps_owed++) {
        has_one_thread &= edge->circumstances.tid == last->circumstances.tid;
        has_new_lock |= edge->circumstances.is_first_locking;
    }
    return has_one_thread ? PP_ORDER_IN_ONE_THREAD
           : has_new_lock ? PP_ORDER_OF_NEW_LOCK
                          : PP_LOCK_ORDER;
}

/* Searches breadth first for a cycle that starts with FIRST and is at least as bad as WANTED.
   Returns its last edge, or null. */
static struct pp_edge *find_cycle(struct pp_edge *first, enum verdict wanted) {
    first->visited_in = ++search_number;
    first->reached_by = first->next_queued = NULL;
    struct pp_edge *last = first;
    for (struct pp_edge *edge = first; edge && steps_owed < MOST_STEPS_OWED;
         edge = edge->next_queued) {
        for (struct pp_edge *next = first_follower(edge); next; next = next_standing(&next->next)) {
            if (next->visited_in == search_number ||
                next->to.vertex->rank != first->to.vertex->rank ||
                (wanted == CAN_HANG && next->circumstances.is_first_locking) ||
                !can_follow(first, edge, next))
                continue;
            next->visited_in = search_number;
            next->reached_by = edge;
            if (next->to.vertex != first->from.vertex || !can_block(next, first))
                last = queue_after(last, next);
            else if (wanted == SUSPECT || kind_of_cycle(next) == PP_LOCK_ORDER)
                return next;
        }
    }
    return NULL;
}

/* Marks the cycle's edges as reported, and returns whether it is worth reporting. It is not if it
   was reported before. Nor is a cycle of classes that each have one lock, since the graph of locks
   shows the same. */
static bool mark_cycle(struct pp_edge *last, enum verdict verdict) {
    bool is_news = false, has_many_locks = false;
    for (struct pp_edge *edge = last; edge; edge = edge->reached_by) {
        is_news |= edge->reported_as < verdict;
        has_many_locks |= edge->to.lock == edge->to.vertex;
        edge->reported_as = edge->reported_as < verdict ? verdict : edge->reported_as;
    }
    return is_news && has_many_locks;
}

static struct pp_step step_of(const struct pp_edge *edge) {
    struct pp_lock_name classes = {.lock_class = edge->to_class, .indices = {edge->from_class}};
    return (struct pp_step){edge->joins_classes ? classes : edge->to.vertex->name, edge->node,
                            .holder = edge->holder};
}

static void report_cycle(struct pp_edge *last) {
    enum pp_problem_kind kind = kind_of_cycle(last);
    if (!mark_cycle(last, kind == PP_LOCK_ORDER ? CAN_HANG : SUSPECT))
        return;
    uint32_t count = 0;
    for (const struct pp_edge *edge = last; edge; edge = edge->reached_by)
        count++;
    struct pp_step *steps = pp_map_pages(count * sizeof *steps);
    if (!steps) {
        pp_lose(PP_LOSS_PROBLEMS, 1);
        return;
    }
    struct pp_step *step = steps + count;
    for (const struct pp_edge *edge = last; edge; edge = edge->reached_by)
        *--step = step_of(edge);
    pp_report_problem(kind, -1, steps, count);
    pp_unmap_pages(steps, count * sizeof *steps);
}

static bool could_hang(const struct pp_edge *edge) {
    return !edge->joins_classes && !edge->circumstances.is_first_locking &&
           nesting_tid == PP_SEVERAL_THREADS;
}

void pp_check_for_cycle(struct pp_edge *edge) {
    int32_t tid = edge->circumstances.tid;
    nesting_tid = !nesting_tid || nesting_tid == tid ? tid : PP_SEVERAL_THREADS;
    steps_owed = steps_owed > STEPS_PER_EDGE ? steps_owed - STEPS_PER_EDGE : 0;
    struct pp_edge *last = NULL;
    if (lift_followers(edge)) {
        last = could_hang(edge) ? find_cycle(edge, CAN_HANG) : NULL;
        last = last ? last : find_cycle(edge, SUSPECT);
    }
    if (last)
        report_cycle(last);
    else if (steps_owed >= MOST_STEPS_OWED)
        pp_lose(PP_LOSS_LOCK_ORDER, 1);
    steps_owed = steps_owed < MOST_STEPS_OWED ? steps_owed : MOST_STEPS_OWED;
}
