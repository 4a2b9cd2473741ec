/* The graph of lock orders, and which of its cycles matter. Within the critical section. */
#ifndef PROFPLUG_RUNTIME_LOCK_CYCLES_H
#define PROFPLUG_RUNTIME_LOCK_CYCLES_H

#include "profplug/format.h"

#include <stdbool.h>

enum { PP_MOST_GUARDS = 6, PP_SEVERAL_THREADS = -1 };

/* What was true every time that two locks were taken in an order. */
struct pp_circumstances {
    int32_t tid;           /* or PP_SEVERAL_THREADS */
    bool is_first_locking; /* of either lock, which no other thread may have known of yet */
    uint8_t guard_count;
    /* Other locks that were held: twice the reference, plus 1 if it was held for reading. */
    uint32_t guards[PP_MOST_GUARDS];
};

/* One end of an edge. There are two graphs, of locks and of classes. In the second, `vertex` is a
   dummy lock that stands for the whole class. */
struct pp_edge_end {
    struct pp_lock *vertex;
    const struct pp_lock *lock; /* the edge is valid until this is destroyed */
};

/* `to` was taken at `node`, while `from` was held from `holder`. */
struct pp_edge {
    struct pp_circumstances circumstances;
    struct pp_edge *next; /* from the same vertex */
    uint64_t key;
    struct pp_edge_end from, to;
    uint32_t from_life, to_life;
    pp_ref node, holder;
    pp_ref from_class, to_class; /* with `joins_classes` */
    bool held_shared, taken_shared, joins_classes;
    uint8_t reported_as; /* the worst verdict reported for a cycle through it */

    /* For the search. */
    uint32_t visited_in;
    struct pp_edge *reached_by, *next_queued;
};

static inline bool pp_edge_stands(const struct pp_edge *edge) {
    return edge->from_life == edge->from.lock->life && edge->to_life == edge->to.lock->life;
}

/* Looks for a cycle through EDGE, and reports it. Call it when EDGE is new, or when its
   circumstances have changed so that they excuse less. */
void pp_check_for_cycle(struct pp_edge *edge);

#endif
