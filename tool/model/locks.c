#include "model/locks.h"

#include "base/pool.h"

#include <math.h>
#include <sys/param.h>

/* Finer than a recording's buckets, so that merging clocks of different rates adds little error. */
enum { BUCKETS_PER_DOUBLING = 8, BUCKETS = 48 * BUCKETS_PER_DOUBLING };

const char *lock_kind_name(enum pp_lock_kind kind) {
    static const char *const names[] = {
#define PP_LOCK_KIND(name, text) text,
#include <profplug/lock_kinds.def>
    };
    return kind < PP_LOCK_KINDS ? names[kind] : "lock";
}

const char *lock_mode_name(enum pp_lock_mode mode) {
    static const char *const names[] = {
        [PP_EXCLUSIVE] = "exclusive", [PP_SHARED] = "shared", [PP_CONDITION] = "condition"};
    return names[mode];
}

void lock_totals_add(struct lock_totals *sum, const struct lock_totals *more) {
    sum->locked += more->locked;
    sum->changed += more->changed;
    sum->contended += more->contended;
    sum->try_failed += more->try_failed;
    sum->timed_out += more->timed_out;
    sum->wait_ns += more->wait_ns;
    sum->hold_ns += more->hold_ns;
    sum->longest_wait_ns = MAX(sum->longest_wait_ns, more->longest_wait_ns);
    sum->longest_hold_ns = MAX(sum->longest_hold_ns, more->longest_hold_ns);
}

void distribution_add(struct distribution *distribution, int64_t ns, int64_t count) {
    if (!distribution->buckets)
        distribution->buckets = NEW_ARRAY(int64_t, BUCKETS);
    long bucket = lround(log2((double)MAX(ns, 1)) * BUCKETS_PER_DOUBLING);
    distribution->buckets[MIN(bucket, BUCKETS - 1)] += count;
    distribution->count += count;
}

int64_t distribution_quantile(const struct distribution *distribution, double share) {
    double wanted = share * (double)distribution->count, seen = 0;
    if (wanted > (double)distribution->count - 1)
        return distribution->longest_ns;
    for (int bucket = 0; distribution->buckets && bucket < BUCKETS; bucket++) {
        seen += (double)distribution->buckets[bucket];
        if (seen >= wanted)
            return MIN(distribution->longest_ns,
                       whole_number(exp2((double)bucket / BUCKETS_PER_DOUBLING)));
    }
    return distribution->longest_ns;
}

int64_t distribution_count(const struct distribution *distribution, int64_t from_ns,
                           int64_t to_ns) {
    int64_t count = 0;
    for (int bucket = 0; distribution->buckets && bucket < BUCKETS; bucket++) {
        int64_t ns = MIN(distribution->longest_ns,
                         whole_number(exp2((double)bucket / BUCKETS_PER_DOUBLING)));
        count += ns >= from_ns && ns < to_ns ? distribution->buckets[bucket] : 0;
    }
    return count;
}
