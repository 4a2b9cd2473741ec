/* Turns each nesting of locks into edges: between the locks, and between their classes. */
#include "locks/order.h"

#include "base/message.h"
#include "base/text.h"
#include "locks/cycles.h"
#include "locks/held.h"

enum {
    MOST_EDGES = 2 << 20,
    /* Only the newest held locks get an edge to the new one. The older ones still reach it by way
       of these. */
    MOST_HELD_CONSIDERED = 16,
    FIRST_SWEEP = 4096,
    CLASS_KEYS = 4, /* the tags of keys below this are the locks' own */
};

_Static_assert(sizeof(struct pp_edge) <= 2 * PP_UNIT, "there may be millions of edges");

static PP_PER_RECORDING struct pp_map edges, class_vertices;
static PP_PER_RECORDING struct pp_edge *spare_edges;
static PP_PER_RECORDING uint32_t edge_count, next_sweep;

PP_INLINE const struct pp_held *end_of_held(void) {
    return pp_local.held->entries + pp_local.held->count;
}

PP_INLINE const struct pp_held *first_considered(void) {
    uint32_t count = pp_local.held->count;
    return end_of_held() - (count < MOST_HELD_CONSIDERED ? count : MOST_HELD_CONSIDERED);
}

PP_INLINE struct pp_lock *lock_of(const struct pp_held *held) {
    return pp_at(held->lock);
}

/* ---- The store of edges ---- */

static void list_edge(struct pp_edge *edge) {
    pp_map_put(&edges, edge->key, edge);
    edge->next = edge->from.vertex->edges;
    edge->from.vertex->edges = edge;
}

/* Short-lived locks keep forming new pairs, so this collects the edges of destroyed locks for
   reuse. */
static void sweep_edges(void) {
    struct pp_edge *all = NULL;
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(&edges, entry));) {
        struct pp_edge *edge = entry->value;
        edge->from.vertex->edges = NULL;
        edge->next_queued = all;
        all = edge;
    }
    pp_map_clear(&edges);
    for (struct pp_edge *edge = all; edge; edge = edge->next_queued) {
        if (pp_edge_stands(edge)) {
            list_edge(edge);
        } else {
            edge->next = spare_edges;
            spare_edges = edge;
            edge_count--;
        }
    }
    next_sweep = 2 * edge_count;
}

static struct pp_edge *make_edge(void) {
    if (!spare_edges && edge_count >= FIRST_SWEEP && edge_count >= next_sweep)
        sweep_edges();
    if (edge_count == MOST_EDGES || !pp_map_reserve(&edges))
        return NULL;
    struct pp_edge *edge = spare_edges ? spare_edges : pp_allocate(sizeof *edge);
    spare_edges = spare_edges ? spare_edges->next : NULL;
    static PP_PER_RECORDING bool has_complained;
    if (edge && ++edge_count == MOST_EDGES && !has_complained) {
        has_complained = true;
        pp_say("2097152 pairs of nested locks are the limit; the order of further ones is not "
               "checked");
    }
    return edge;
}

/* The key includes the `life` of both locks, so an edge of a destroyed lock is never found. */
PP_INLINE uint64_t key_of(unsigned tag, pp_ref from, uint32_t from_life, pp_ref to,
                          uint32_t to_life) {
    return pp_key(tag, from, to) + ((uint64_t)from_life << 32 | to_life) * 0xbf58476d1ce4e5b9;
}

/* ---- Circumstances ---- */

/* Whether a lock that has been taken TIMES may still be known to the calling thread alone. */
PP_INLINE bool is_first_locking(const struct pp_lock *lock, uint64_t times) {
    return pp_unlikely(lock->totals.locked == times) &&
           (!lock->maker || lock->maker == pp_local.tid) &&
           !(lock->flags & PP_LOCK_PROCESS_SHARED) &&
           !((const struct pp_lock_class *)pp_at(lock->name.lock_class))->is_static;
}

/* The class that LOCK counts as in the graph of classes. Without the plugin, locks that are first
   used at one line get a class for each caller of that line. Here they count as one. The command
   knows whose line it is, and makes the final decision. */
static pp_ref family_of(const struct pp_lock *lock) {
    const struct pp_lock_class *lock_class = pp_at(lock->name.lock_class);
    if (lock_class->name || lock_class->is_static || !lock_class->first_use)
        return lock->name.lock_class;
    pp_ref site = ((const struct pp_node *)pp_at(lock_class->first_use))->site;
    bool is_foreign = site && !((const struct pp_site *)pp_at(site))->definition.function;
    return is_foreign ? site : lock->name.lock_class;
}

static uint32_t guard_of(const struct pp_held *held, bool by_class) {
    return 2 * (by_class ? family_of(lock_of(held)) : held->lock) + (held->mode == PP_SHARED);
}

/* A guard is an outer lock that is held across an edge. With more than MOST_HELD_CONSIDERED locks
   held, one nesting becomes a chain of edges. Those get no guards, or they would seem to exclude
   each other. */
static bool has_guards(void) {
    return pp_local.held->count <= MOST_HELD_CONSIDERED;
}

static void list_guards(struct pp_edge *edge, const struct pp_held *from) {
    struct pp_circumstances *own = &edge->circumstances;
    for (const struct pp_held *held = first_considered();
         has_guards() && held < end_of_held() && own->guard_count < PP_MOST_GUARDS; held++)
        if (held != from && !pp_is_void(held))
            own->guards[own->guard_count++] = guard_of(held, edge->joins_classes);
}

/* As much of GUARD as the thread holds now: all of it, only a read lock, or 0. */
static uint32_t held_part_of(uint32_t guard, bool by_class) {
    for (const struct pp_held *held = first_considered(); has_guards() && held < end_of_held();
         held++)
        if (guard_of(held, by_class) / 2 == guard / 2 && !pp_is_void(held))
            return guard | guard_of(held, by_class);
    return 0;
}

/* Whether the present nesting leaves EDGE's circumstances as they are. A first locking proves
   nothing about an order that has been taken otherwise. */
PP_INLINE bool is_covered(const struct pp_edge *edge, bool is_first) {
    const struct pp_circumstances *known = &edge->circumstances;
    if (is_first != known->is_first_locking)
        return is_first;
    for (size_t i = 0; i < known->guard_count; i++)
        if (held_part_of(known->guards[i], edge->joins_classes) != known->guards[i])
            return false;
    return known->tid == pp_local.tid || known->tid == PP_SEVERAL_THREADS;
}

/* Reduces EDGE's circumstances to what is also true of LATEST. */
static void weaken(struct pp_edge *edge, const struct pp_edge *latest) {
    struct pp_circumstances both = latest->circumstances;
    const struct pp_circumstances *known = &edge->circumstances;
    if (known->is_first_locking == both.is_first_locking) {
        both.tid = both.tid == known->tid ? both.tid : PP_SEVERAL_THREADS;
        both.guard_count = 0;
        for (size_t i = 0; i < known->guard_count; i++) {
            uint32_t part = held_part_of(known->guards[i], edge->joins_classes);
            if (part)
                both.guards[both.guard_count++] = part;
        }
    }
    edge->circumstances = both;
    edge->node = latest->node;
    edge->holder = latest->holder;
}

/* ---- New edges ---- */

/* Adds DRAFT to the graph, or merges it into the edge that is already there. Returns false if there
   is no room. */
static bool merge_edge(struct pp_edge *draft, const struct pp_held *from, pp_ref from_name,
                       pp_ref to_name) {
    draft->from_life = draft->from.lock->life;
    draft->to_life = draft->to.lock->life;
    draft->key =
        key_of(CLASS_KEYS * draft->joins_classes + 2 * draft->held_shared + draft->taken_shared,
               from_name, draft->from_life, to_name, draft->to_life);
    struct pp_edge *edge = pp_map_get(&edges, draft->key);
    if (edge && is_covered(edge, draft->circumstances.is_first_locking))
        return true;
    list_guards(draft, from);
    if (edge) {
        weaken(edge, draft);
    } else if ((edge = make_edge())) {
        pp_copy(edge, draft, sizeof *edge);
        list_edge(edge);
    } else {
        return false;
    }
    pp_check_for_cycle(edge);
    return true;
}

static bool is_one_variable(const struct pp_lock_class *lock_class) {
    const char *name = lock_class->name ? pp_text_at(lock_class->name) : "";
    while (*name && *name != '[')
        name++;
    return lock_class->is_static && !*name;
}

/* A class outlives its locks, but a variable that is destroyed takes its class's edges with it. */
static struct pp_edge_end class_end_of(const struct pp_lock *lock) {
    pp_ref lock_class = lock->name.lock_class, family = family_of(lock);
    struct pp_lock *vertex = pp_map_get(&class_vertices, family);
    if (!vertex && pp_map_reserve(&class_vertices) && (vertex = pp_allocate(sizeof *vertex)))
        pp_map_put(&class_vertices, family, vertex);
    return (struct pp_edge_end){vertex, is_one_variable(pp_at(lock_class)) ? lock : vertex};
}

__attribute__((noinline)) static void add_edges(const struct pp_held *held, struct pp_lock *to,
                                                const struct pp_lock_use *use, bool is_first) {
    struct pp_lock *from = lock_of(held);
    struct pp_edge draft = {.circumstances = {pp_local.tid, is_first},
                            .from = {from, from},
                            .to = {to, to},
                            .node = use->node,
                            .holder = ((const struct pp_lock_use *)pp_at(held->use))->node,
                            .held_shared = held->mode == PP_SHARED,
                            .taken_shared = use->mode == PP_SHARED};
    pp_enter_critical();
    bool has_room = merge_edge(&draft, held, held->lock, pp_ref_to(to));
    if (has_room && family_of(from) != family_of(to)) {
        draft.circumstances = (struct pp_circumstances){.tid = pp_local.tid};
        draft.from = class_end_of(from);
        draft.to = class_end_of(to);
        draft.joins_classes = true;
        draft.from_class = from->name.lock_class;
        draft.to_class = to->name.lock_class;
        has_room = draft.from.vertex && draft.to.vertex &&
                   merge_edge(&draft, held, draft.from_class, draft.to_class);
    }
    pp_leave_critical();
    pp_lose(PP_LOSS_LOCK_ORDER, !has_room);
}

/* ---- Known nestings ---- */

PP_INLINE uint64_t *place_of_nesting(uint64_t nesting) {
    return &pp_local.seat->known_nestings[nesting >> (64 - PP_NESTING_BITS)];
}

PP_INLINE const struct pp_edge *edge_between(const struct pp_held *held, const struct pp_lock *to,
                                             enum pp_lock_mode mode) {
    return pp_map_get(&edges, key_of(2 * held->mode + mode, held->lock, lock_of(held)->life,
                                     pp_ref_to(to), to->life));
}

__attribute__((noinline)) static void add_nesting(struct pp_lock *lock,
                                                  const struct pp_lock_use *use) {
    pp_drop_void_held();
    if (!(pp.counting & PP_WORD_LOCK) || pp_find_held(lock)) /* a second hold waits for no other */
        return;
    for (const struct pp_held *held = first_considered(); held < end_of_held(); held++) {
        bool is_first = is_first_locking(lock, 0) || is_first_locking(lock_of(held), held->levels);
        const struct pp_edge *edge = edge_between(held, lock, use->mode);
        if (!pp_is_void(held) && !(edge && is_covered(edge, is_first)))
            add_edges(held, lock, use, is_first);
    }
}

/* Once all of a nesting's edges are known, it is remembered and not checked again. */
__attribute__((noinline)) static void check_edges(struct pp_lock *lock,
                                                  const struct pp_lock_use *use, uint64_t nesting) {
    for (const struct pp_held *held = first_considered(); held < end_of_held(); held++) {
        const struct pp_edge *edge = edge_between(held, lock, use->mode);
        if (pp_unlikely(!edge || !is_covered(edge, false))) {
            add_nesting(lock, use);
            return;
        }
    }
    *place_of_nesting(nesting) = nesting;
}

PP_INLINE uint64_t mix_in(uint64_t hash, pp_ref lock, uint32_t life, uint32_t mode) {
    uint64_t word = (uint64_t)life << 32 | (2 * lock + mode);
    return ((hash << 32 | hash >> 32) ^ word) * 0x9e3779b97f4a7c15;
}

/* As lockdep does, this looks the whole nesting up at once: the thread, what it holds, and LOCK. */
void pp_check_order(struct pp_lock *lock, const struct pp_lock_use *use) {
    uint64_t nesting = (uint32_t)pp_local.tid * 0xbf58476d1ce4e5b9;
    nesting = mix_in(nesting, pp_ref_to(lock), lock->life, use->mode);
    const struct pp_held *end = end_of_held();
    for (const struct pp_held *held = first_considered(); held < end; held++)
        nesting = mix_in(nesting, held->lock, lock_of(held)->life, held->mode);
    if (pp_unlikely(*place_of_nesting(nesting) != nesting))
        check_edges(lock, use, nesting);
}
