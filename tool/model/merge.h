/* The steps of model_merge. Each adds one family of records to the model. */
#ifndef MODEL_MERGE_H
#define MODEL_MERGE_H

#include "model/resolver.h"

struct merge {
    struct resolver resolver;
    struct model *model;
    const struct recording *recording;
    struct process *process;
    /* Struct thread_entry: the selected threads, by pp_ref. */
    struct map threads;
    const struct thread_entry *last_found; /* a cache, since a thread's nodes come together */
    struct list kept;                      /* struct described_counter */
    struct pp_wall_time *wall_times;       /* a copy of each such record, in their order */
    struct list descriptor_tallies;        /* copies of those struct pp_tally */
};

struct thread_entry {
    uint64_t ref;
    struct thread *thread;
    const void *record;
    struct recorded_thread first_reading;
    bool lacks_callable; /* it is a std::thread, and what it was started with is not yet known */
};

/* A counter that the recording describes, and the tallies or gauges that keep it. */
struct described_counter {
    struct counter *counter;
    uint32_t resource;
    enum pp_counter_kind kind;
};

/* A process describes a declared resource's counters only when it first uses the resource. Before
   that they still count as recorded, with the value 0. */
static inline bool counts_if_used(const struct process *process, const struct counter *counter) {
    return counter->is_declared && (process->words & PP_WORD_TRACK);
}

/* A running process goes on while names are looked up, which can take seconds. These three look up
   none, and read what has to agree with the recording's end. A descriptor that is opened later has
   no listed record, so a later tally would make it seem closed. In this order, a wait that ends in
   between is not counted both as ended and as still going on. */
void read_descriptor_tallies(struct merge *merge);
void read_wall_times(struct merge *merge);
void read_threads(struct merge *merge);

/* These two come next, since the others charge counters and ask for threads. */
void merge_counter_descriptions(struct merge *merge);
void merge_threads(struct merge *merge);
void merge_counters(struct merge *merge);
void merge_descriptors(struct merge *merge);
void merge_memory(struct merge *merge); /* after the counters */
void merge_resources(struct merge *merge);
void merge_locks(struct merge *merge);
void merge_wall(struct merge *merge);
void merge_slow_calls(struct merge *merge);
void merge_problems(struct merge *merge);

/* Parts of merge_threads. The first gives each thread the wait that the recording shows. The second
   adds what the kernel shows of a running process, and says whether all are asleep. */
void merge_recorded_waits(struct merge *merge);
void merge_live_waits(struct merge *merge);

/* Returns NULL unless `ref` is a pp_declared_resource with both its counters. */
struct resource *merge_resource_at(struct merge *merge, pp_ref ref);
/* Adds to a map of struct closing. */
void merge_closing(struct merge *merge, struct map *closings, const struct pp_closing *record);
/* Sets the process's true peak, in place of the sum of its paths' peaks. */
void merge_peak(struct merge *merge, const struct counter *counter, int64_t peak);

struct lock_claim *new_lock_claim(struct merge *merge, const struct pp_lock *lock, pp_ref use,
                                  pp_ticks since);
struct lock_use *lock_use_at(struct model *model, struct lock_class *lock_class,
                             const struct path *path, enum pp_lock_mode mode);
/* Adds a recorded histogram's buckets. */
void merge_buckets(const struct merge *merge, struct distribution *times,
                   const uint64_t buckets[PP_HISTOGRAM_BUCKETS], pp_ticks longest);

/* The thread that a pp_thread describes, or NULL if that is unknown or not selected. */
struct thread *merge_thread_at(struct merge *merge, pp_ref thread);
/* The same for the thread that a node belongs to. */
struct thread *merge_thread_of(struct merge *merge, pp_ref node);
bool merge_selects_node(struct merge *merge, pp_ref node);
/* Adds an amount to the node's path and to the process's total. It does nothing if the counter is
   not recorded, or the node's thread is not selected. */
void merge_charge(struct merge *merge, pp_ref node, size_t counter_id, struct amount amount);
/* Adds an amount to a path and to the process's total, with no such checks. */
void charge_path(struct model *model, struct path *path, struct process *process, size_t counter_id,
                 struct amount amount);

#endif
