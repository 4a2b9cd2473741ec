/* Locks, their uses and their times. */
#include "model/merge.h"

#include "base/pool.h"
#include "model/shared_locks.h"

#include <sys/param.h>

struct class_size {
    struct lock_class *lock_class;
    int64_t lock_count;
};

static int64_t ns_of(const struct merge *merge, pp_ticks ticks) {
    return recording_ns(merge->recording, (int64_t)ticks);
}

static struct lock_totals totals_of(const struct merge *merge, struct pp_lock_totals totals) {
    return (struct lock_totals){
        .locked = (int64_t)totals.locked,
        .changed = (int64_t)totals.changed,
        .contended = (int64_t)totals.contended,
        .try_failed = (int64_t)totals.try_failed,
        .timed_out = (int64_t)totals.timed_out,
        .wait_ns = ns_of(merge, totals.wait),
        .hold_ns = ns_of(merge, totals.hold),
        .longest_wait_ns = ns_of(merge, totals.longest_wait),
        .longest_hold_ns = ns_of(merge, totals.longest_hold),
    };
}

static void add_lock(struct merge *merge, struct lock_class *lock_class, struct lock wanted,
                     struct pp_lock_totals recorded) {
    struct map *merged = &merge->model->merged_locks;
    size_t before = merged->entries.count;
    /* A lock with an address is never merged with another, so it needs no map entry. That matters,
       since there may be millions. */
    struct lock *lock = wanted.address ? POOL_COPY(wanted) : MAP_INTERN(merged, &wanted, kind);
    if (wanted.address || merged->entries.count > before)
        list_add(&lock_class->locks, lock);
    struct lock_totals totals = totals_of(merge, recorded);
    lock_totals_add(&lock->totals, &totals);
    lock_totals_add(&lock_class->totals, &totals);
    lock_class->flags |= wanted.flags;
}

static void count_locks(struct map *sizes, struct lock_class *lock_class, int64_t count) {
    struct class_size wanted = {.lock_class = lock_class};
    struct class_size *size = MAP_INTERN(sizes, &wanted, lock_count);
    size->lock_count += count;
    lock_class->lock_count = MAX(lock_class->lock_count, size->lock_count);
}

static bool was_used(const struct pp_lock_totals *totals) {
    return totals->locked || totals->contended || totals->try_failed || totals->timed_out ||
           totals->changed;
}

static void merge_lock(struct merge *merge, struct map *sizes, const struct pp_lock *record) {
    struct pp_lock_totals totals = record->totals;
    if (!was_used(&totals))
        return;
    struct lock_class *lock_class = resolve_lock_class(&merge->resolver, record->name.lock_class);
    /* Addresses mean nothing across processes, and keeping them all would cost memory for each. */
    bool keeps_address = !lock_class->is_static && merge->model->processes.count == 1;
    struct lock lock = {lock_class,
                        resolve_lock_name(&merge->resolver, &record->name),
                        keeps_address ? record->name.address : 0,
                        record->kind,
                        record->flags,
                        .first_use = resolve_path(&merge->resolver, record->first_use)};
    add_lock(merge, lock_class, lock, totals);
    count_locks(sizes, lock_class, 1);
}

static void merge_folded(struct merge *merge, struct map *sizes, pp_ref ref) {
    struct recorded_lock_class record;
    recording_lock_class(merge->recording, ref, &record);
    struct pp_lock_totals totals = record.folded;
    if (!was_used(&totals))
        return;
    struct lock_class *lock_class = resolve_lock_class(&merge->resolver, ref);
    struct lock lock = {lock_class, lock_class->name, .kind = lock_class->kind,
                        .first_use = lock_class->first_use};
    add_lock(merge, lock_class, lock, totals);
    if (!lock_class->is_static)
        count_locks(sizes, lock_class, (int64_t)record.folded_count);
}

static void charge_use(struct merge *merge, pp_ref node, const struct lock_totals *totals,
                       int64_t blame_ns) {
    int64_t locked = totals->locked, contended = totals->contended;
    merge_charge(merge, node, COUNTER_LOCK_COUNT, (struct amount){locked, locked, 0});
    merge_charge(merge, node, COUNTER_LOCK_CONTENDED, (struct amount){contended, contended, 0});
    merge_charge(merge, node, COUNTER_LOCK_WAIT,
                 (struct amount){contended + totals->timed_out, totals->wait_ns, 0});
    merge_charge(merge, node, COUNTER_LOCK_HOLD, (struct amount){locked, totals->hold_ns, 0});
    if (blame_ns)
        merge_charge(merge, node, COUNTER_LOCK_BLAME, (struct amount){locked, blame_ns, 0});
    struct thread *thread = merge_thread_of(merge, node);
    if (thread)
        thread->wait_ns += totals->wait_ns;
}

struct lock_use *lock_use_at(struct model *model, struct lock_class *lock_class,
                             const struct path *path, enum pp_lock_mode mode) {
    size_t before = model->lock_uses.entries.count;
    struct lock_use wanted = {lock_class, path, .mode = mode};
    struct lock_use *use = MAP_INTERN(&model->lock_uses, &wanted, totals);
    if (model->lock_uses.entries.count > before)
        list_add(&lock_class->uses, use);
    return use;
}

static void merge_use(struct merge *merge, struct pp_lock_use record) {
    if (record.mode >= LOCK_MODES || !(record.locked || record.contended || record.try_failed ||
                                       record.timed_out || record.hold || record.blame))
        return;
    struct lock_class *lock_class = resolve_lock_class(&merge->resolver, record.lock_class);
    struct lock_use *use = lock_use_at(merge->model, lock_class,
                                       resolve_path(&merge->resolver, record.node), record.mode);
    struct lock_totals totals =
        totals_of(merge, (struct pp_lock_totals){.locked = record.locked,
                                                 .contended = record.contended,
                                                 .try_failed = record.try_failed,
                                                 .timed_out = record.timed_out,
                                                 .wait = record.wait,
                                                 .hold = record.hold});
    lock_totals_add(&use->totals, &totals);
    use->blame_ns += ns_of(merge, record.blame);
    if (record.mode != PP_CONDITION)
        charge_use(merge, record.node, &totals, ns_of(merge, record.blame));
}

void merge_buckets(const struct merge *merge, struct distribution *times,
                   const uint64_t buckets[PP_HISTOGRAM_BUCKETS], pp_ticks longest) {
    times->longest_ns = MAX(times->longest_ns, ns_of(merge, longest));
    for (unsigned bucket = 0; bucket < PP_HISTOGRAM_BUCKETS; bucket++) {
        pp_ticks middle = (pp_bucket_start(bucket) + pp_bucket_start(bucket + 1)) / 2;
        if (buckets[bucket])
            distribution_add(times, ns_of(merge, middle), (int64_t)buckets[bucket]);
    }
}

static void merge_histogram(struct merge *merge, const struct pp_histogram *histogram) {
    unsigned mode = histogram->mode, measure = histogram->measure;
    if (mode < LOCK_MODES && measure < LOCK_MEASURES)
        merge_buckets(
            merge,
            &resolve_lock_class(&merge->resolver, histogram->lock_class)->times[mode][measure],
            histogram->buckets, histogram->longest);
}

void merge_locks(struct merge *merge) {
    const struct list *records = merge->recording->records;
    struct map sizes = {.entries.pool = merge->recording->pool};
    LIST_EACH (const struct pp_lock, lock, &records[PP_LOCK])
        merge_lock(merge, &sizes, lock);
    LIST_EACH (const void, lock_class, &records[PP_LOCK_CLASS])
        merge_folded(merge, &sizes, recording_ref(merge->recording, lock_class));
    LIST_EACH (const struct pp_lock_use, use, &records[PP_LOCK_USE])
        merge_use(merge, *use);
    LIST_EACH (const struct pp_histogram, histogram, &records[PP_HISTOGRAM])
        merge_histogram(merge, histogram);
    note_shared_locks(merge);
}
