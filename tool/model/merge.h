/* The steps of model_merge, each of which takes in one family of records. */
#ifndef MODEL_MERGE_H
#define MODEL_MERGE_H

#include "model/resolver.h"

struct merge {
    struct resolver resolver;
    struct model *model;
    const struct recording *recording;
    struct process *process;
    struct map threads; /* those selected, by reference */
    struct list kept;   /* struct kept_counter */
};

/* A counter that the recording describes, and the tallies or gauges that keep it. */
struct kept_counter {
    struct counter *counter;
    uint32_t resource;
};

/* These two come first, since the others charge counters and ask for threads. */
void merge_counter_descriptions(struct merge *merge);
void merge_threads(struct merge *merge);
void merge_counters(struct merge *merge);
void merge_descriptors(struct merge *merge);
void merge_locks(struct merge *merge);
void merge_problems(struct merge *merge);

/* The thread that a node belongs to, or NULL if that is unknown or not selected. */
struct thread *merge_thread_of(struct merge *merge, pp_ref node);
bool merge_selects_node(struct merge *merge, pp_ref node);
/* Adds to the node's path and to the process's total, unless its thread is not selected. */
void merge_charge(struct merge *merge, pp_ref node, size_t counter_id, struct amount amount);

#endif
