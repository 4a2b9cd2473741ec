#include "locks/order.h"

#include "base/message.h"
#include "locks/held.h"
#include "paths/problems.h"

enum {
    MOST_EDGES = 2 << 20,
    /* With more held, the earlier ones still reach the new lock by way of these. */
    MOST_HELD_CONSIDERED = 16,
    LONGEST_SEARCH = 1 << 20,
};

/* `to` was taken while `from` was held. The edge stands only while both keep those lives. */
struct edge {
    struct edge *next;
    struct pp_lock *from, *to;
    uint32_t from_life, to_life;
    pp_ref node, holder;
    bool held_shared, taken_shared, is_listed;

    /* For the search. */
    uint32_t visited_in;
    struct edge *reached_by, *next_queued;
};

static PP_PER_RECORDING struct pp_map edges;
static PP_PER_RECORDING uint32_t edge_count, search_number;

static bool stands(const struct edge *edge) {
    return pp_load(&edge->from_life) == edge->from->life && edge->to_life == edge->to->life;
}

/* A reader does not wait for a reader. */
static bool can_block(const struct edge *taking, const struct edge *holding) {
    return !(taking->taken_shared && holding->held_shared);
}

/* Queues, after LAST, the edges that can follow EDGE, and returns the new last. */
static struct edge *queue_followers(struct edge *edge, struct edge *last) {
    for (struct edge **link = (struct edge **)&edge->to->edges, *next = NULL; (next = *link);) {
        next->is_listed = stands(next);
        if (!next->is_listed) {
            *link = next->next;
            continue;
        }
        link = &next->next;
        if (next->visited_in == search_number || !can_block(edge, next))
            continue;
        next->visited_in = search_number;
        next->reached_by = edge;
        next->next_queued = NULL;
        last = last->next_queued = next;
    }
    return last;
}

/* The last edge of a shortest cycle that starts with FIRST, or null. */
static struct edge *find_cycle(struct edge *first) {
    first->visited_in = ++search_number;
    first->reached_by = first->next_queued = NULL;
    struct edge *last = first;
    size_t steps = 0;
    for (struct edge *edge = first; edge; edge = edge->next_queued) {
        if (edge->to == first->from && can_block(edge, first))
            return edge;
        if (++steps == LONGEST_SEARCH) {
            pp_lose(PP_LOSS_LOCK_ORDER, 1);
            break;
        }
        last = queue_followers(edge, last);
    }
    return NULL;
}

static void report_cycle(const struct edge *last) {
    uint32_t count = 0;
    for (const struct edge *edge = last; edge; edge = edge->reached_by)
        count++;
    struct pp_step *steps = pp_map_pages(count * sizeof *steps);
    if (!steps) {
        pp_lose(PP_LOSS_PROBLEMS, 1);
        return;
    }
    struct pp_step *step = steps + count;
    for (const struct edge *edge = last; edge; edge = edge->reached_by)
        *--step = (struct pp_step){edge->to->name, edge->node, edge->holder};
    pp_report_problem(PP_LOCK_ORDER, -1, steps, count);
    pp_unmap_pages(steps, count * sizeof *steps);
}

static struct edge *make_edge(void) {
    struct edge *edge =
        edge_count < MOST_EDGES && pp_map_reserve(&edges) ? pp_allocate(sizeof *edge) : NULL;
    if (edge && ++edge_count == MOST_EDGES)
        pp_say("2097152 pairs of nested locks are the limit; the order of further ones is not "
               "checked");
    return edge;
}

static void add_edge(uint64_t key, const struct pp_held *held, struct pp_lock *to,
                     const struct pp_lock_use *use) {
    struct edge *edge = pp_map_get(&edges, key);
    if (edge && stands(edge))
        return;
    if (!edge && !(edge = make_edge())) {
        pp_lose(PP_LOSS_LOCK_ORDER, 1);
        return;
    }
    edge->from = pp_at(held->lock);
    edge->to = to;
    edge->node = use->node;
    edge->holder = ((const struct pp_lock_use *)pp_at(held->use))->node;
    edge->held_shared = held->mode == PP_SHARED;
    edge->taken_shared = use->mode == PP_SHARED;
    edge->to_life = to->life;
    pp_publish(&edge->from_life, edge->from->life);
    pp_map_put(&edges, key, edge);
    if (!edge->is_listed) {
        edge->next = edge->from->edges;
        edge->from->edges = edge;
        edge->is_listed = true;
    }
    const struct edge *last = find_cycle(edge);
    if (last)
        report_cycle(last);
}

void pp_check_order(struct pp_lock *lock, const struct pp_lock_use *use) {
    pp_drop_void_held();
    if (!(pp.counting & PP_WORD_LOCK) ||
        pp_find_held(lock)) /* taking it again waits for no other */
        return;
    const struct pp_held_locks *held = pp_local.seat->held;
    uint32_t first = held->count > MOST_HELD_CONSIDERED ? held->count - MOST_HELD_CONSIDERED : 0;
    for (const struct pp_held *entry = held->entries + first; entry < held->entries + held->count;
         entry++) {
        uint64_t key = pp_key(2 * entry->mode + use->mode, entry->lock, pp_ref_of(lock));
        const struct edge *edge = pp_map_get(&edges, key);
        if (pp_likely(edge && stands(edge)) || pp_is_void(entry))
            continue;
        pp_enter_critical();
        add_edge(key, entry, lock, use);
        pp_leave_critical();
    }
}
