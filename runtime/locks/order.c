#include "locks/order.h"

#include "base/message.h"
#include "locks/held.h"
#include "paths/problems.h"

enum {
    MOST_EDGES = 2 << 20,
    /* With more held, the earlier ones still reach the new lock by way of these. */
    MOST_HELD_CONSIDERED = 16,
    FIRST_SWEEP = 4096,
    /* Searches hold the program up, so they have a budget of steps that each new edge adds to. */
    STEPS_PER_EDGE = 256,
    MOST_STEPS_OWED = 1 << 25,
};

/* `to` was taken while `from` was held. The edge stands only while both keep those lives. */
struct edge {
    struct edge *next;
    uint64_t key;
    struct pp_lock *from, *to;
    uint32_t from_life, to_life;
    pp_ref node, holder;
    bool held_shared, taken_shared;

    /* For the search. */
    uint32_t visited_in;
    struct edge *reached_by, *next_queued;
};

static PP_PER_RECORDING struct pp_map edges;
static PP_PER_RECORDING struct edge *spare_edges;
static PP_PER_RECORDING uint32_t edge_count, next_sweep, search_number, steps_owed;

static bool stands(const struct edge *edge) {
    return edge->from_life == edge->from->life && edge->to_life == edge->to->life;
}

/* A reader does not wait for a reader. */
static bool can_block(const struct edge *taking, const struct edge *holding) {
    return !(taking->taken_shared && holding->held_shared);
}

/* The first edge at or after LINK that still stands; the others leave the list. */
static struct edge *next_standing(struct edge **link) {
    while (*link && !stands(*link))
        *link = (*link)->next;
    steps_owed++;
    return *link;
}

static struct edge *first_follower(const struct edge *edge) {
    return next_standing((struct edge **)&edge->to->edges);
}

static struct edge *queue_after(struct edge *last, struct edge *edge) {
    edge->next_queued = NULL;
    return last->next_queued = edge;
}

/* No edge leads to a lock of lower rank, so the locks of a cycle all have the same. This lifts what
   FIRST leads to above FIRST's own start, which therefore rises too only if it is on a cycle. Ranks
   soon match the program's order, and then a new edge needs no search. */
static bool lift_followers(struct edge *first) {
    uint32_t rank = first->from->rank + 1;
    if (first->to->rank >= rank)
        return false;
    first->to->rank = rank;
    first->next_queued = NULL;
    struct edge *last = first;
    for (struct edge *edge = first; edge && steps_owed < MOST_STEPS_OWED;
         edge = edge->next_queued) {
        for (struct edge *next = first_follower(edge); next; next = next_standing(&next->next)) {
            if (next->to->rank < rank) {
                next->to->rank = rank;
                last = queue_after(last, next);
            }
        }
    }
    return first->from->rank == rank;
}

/* The last edge of a shortest cycle that starts with FIRST, or null. */
static struct edge *find_cycle(struct edge *first) {
    first->visited_in = ++search_number;
    first->reached_by = first->next_queued = NULL;
    struct edge *last = first;
    for (struct edge *edge = first; edge && steps_owed < MOST_STEPS_OWED;
         edge = edge->next_queued) {
        for (struct edge *next = first_follower(edge); next; next = next_standing(&next->next)) {
            if (next->visited_in == search_number || next->to->rank != first->to->rank ||
                !can_block(edge, next))
                continue;
            next->visited_in = search_number;
            next->reached_by = edge;
            if (next->to == first->from && can_block(next, first))
                return next;
            last = queue_after(last, next);
        }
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

static void check_for_cycle(struct edge *edge) {
    steps_owed = steps_owed > STEPS_PER_EDGE ? steps_owed - STEPS_PER_EDGE : 0;
    const struct edge *last = lift_followers(edge) ? find_cycle(edge) : NULL;
    if (last)
        report_cycle(last);
    else if (steps_owed >= MOST_STEPS_OWED)
        pp_lose(PP_LOSS_LOCK_ORDER, 1);
    steps_owed = steps_owed < MOST_STEPS_OWED ? steps_owed : MOST_STEPS_OWED;
}

static void list_edge(struct edge *edge) {
    pp_map_put(&edges, edge->key, edge);
    edge->next = edge->from->edges;
    edge->from->edges = edge;
}

/* Short-lived locks keep forming new pairs, so the edges that have fallen are used again. */
static void sweep_edges(void) {
    struct edge *all = NULL;
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(&edges, entry));) {
        struct edge *edge = entry->value;
        edge->from->edges = NULL;
        edge->next_queued = all;
        all = edge;
    }
    pp_map_clear(&edges);
    for (struct edge *edge = all; edge; edge = edge->next_queued) {
        if (stands(edge)) {
            list_edge(edge);
        } else {
            edge->next = spare_edges;
            spare_edges = edge;
            edge_count--;
        }
    }
    next_sweep = 2 * edge_count;
}

static struct edge *make_edge(void) {
    if (!spare_edges && edge_count >= FIRST_SWEEP && edge_count >= next_sweep)
        sweep_edges();
    if (edge_count == MOST_EDGES || !pp_map_reserve(&edges))
        return NULL;
    struct edge *edge = spare_edges ? spare_edges : pp_allocate(sizeof *edge);
    spare_edges = spare_edges ? spare_edges->next : NULL;
    static PP_PER_RECORDING bool has_complained;
    if (edge && ++edge_count == MOST_EDGES && !has_complained) {
        has_complained = true;
        pp_say("2097152 pairs of nested locks are the limit; the order of further ones is not "
               "checked");
    }
    return edge;
}

/* Both lives are in the key, so finding it is enough to know that the edge stands. */
PP_INLINE uint64_t key_of(const struct pp_held *held, const struct pp_lock *to,
                          enum pp_lock_mode mode) {
    uint64_t lives = (uint64_t)((const struct pp_lock *)pp_at(held->lock))->life << 32 | to->life;
    return pp_key(2 * held->mode + mode, held->lock, pp_ref_to(to)) + lives * 0xbf58476d1ce4e5b9;
}

static void add_edge(const struct pp_held *held, struct pp_lock *to,
                     const struct pp_lock_use *use) {
    uint64_t key = key_of(held, to, use->mode);
    if (pp_map_get(&edges, key))
        return;
    struct edge *edge = make_edge();
    if (!edge) {
        pp_lose(PP_LOSS_LOCK_ORDER, 1);
        return;
    }
    struct pp_lock *from = pp_at(held->lock);
    *edge = (struct edge){.key = key,
                          .from = from,
                          .to = to,
                          .from_life = from->life,
                          .to_life = to->life,
                          .node = use->node,
                          .holder = ((const struct pp_lock_use *)pp_at(held->use))->node,
                          .held_shared = held->mode == PP_SHARED,
                          .taken_shared = use->mode == PP_SHARED};
    list_edge(edge);
    check_for_cycle(edge);
}

PP_INLINE const struct pp_held *end_of_held(void) {
    return pp_local.held->entries + pp_local.held->count;
}

PP_INLINE const struct pp_held *first_considered(void) {
    uint32_t count = pp_local.held->count;
    return end_of_held() - (count < MOST_HELD_CONSIDERED ? count : MOST_HELD_CONSIDERED);
}

__attribute__((noinline)) static void add_new_edges(struct pp_lock *lock,
                                                    const struct pp_lock_use *use) {
    pp_drop_void_held();
    if (!(pp.counting & PP_WORD_LOCK) || pp_find_held(lock)) /* a second hold waits for no other */
        return;
    for (const struct pp_held *entry = first_considered(); entry < end_of_held(); entry++) {
        if (pp_map_get(&edges, key_of(entry, lock, use->mode)) || pp_is_void(entry))
            continue;
        pp_enter_critical();
        add_edge(entry, lock, use);
        pp_leave_critical();
    }
}

void pp_check_order(struct pp_lock *lock, const struct pp_lock_use *use) {
    const struct pp_held *entry = first_considered();
    while (entry < end_of_held() && pp_map_get(&edges, key_of(entry, lock, use->mode)))
        entry++;
    if (entry < end_of_held())
        add_new_edges(lock, use);
}
