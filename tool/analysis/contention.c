#include "analysis/contention.h"

#include "analysis/findings.h"
#include "base/pool.h"
#include "base/text.h"

#include <sys/param.h>

static bool passes_thresholds(const struct lock_totals *totals, const struct lock_filter *filter) {
    return totals->locked >= filter->min_locked && totals->changed >= filter->min_changed &&
           totals->contended >= filter->min_contended && totals->wait_ns >= filter->min_wait_ns;
}

static bool has_name(const struct lock_class *lock_class, const char *pattern) {
    if (!pattern || text_matches(lock_class->name, pattern))
        return true;
    LIST_EACH (const struct lock, lock, &lock_class->locks)
        if (text_matches(lock->name, pattern))
            return true;
    return false;
}

struct ranked {
    const void *item;
    int64_t key, locked;
};

static void add_if_passing(struct list *ranking, const void *item, const struct lock_totals *totals,
                           const struct lock_filter *filter) {
    if (!passes_thresholds(totals, filter))
        return;
    const int64_t keys[] = {[BY_WAIT] = totals->wait_ns,
                            [BY_HOLD] = totals->hold_ns,
                            [BY_LOCKED] = totals->locked,
                            [BY_CONTENDED] = totals->contended,
                            [BY_CHANGED] = totals->changed};
    struct ranked *ranked = NEW(struct ranked);
    *ranked = (struct ranked){item, keys[filter->order], totals->locked};
    list_add(ranking, ranked);
}

static int highest_first(const void *left, const void *right) {
    const struct ranked *a = left, *b = right;
    return a->key != b->key ? LARGER_FIRST(a->key, b->key) : LARGER_FIRST(a->locked, b->locked);
}

static struct list items_in_order(struct list ranking) {
    list_sort(&ranking, highest_first);
    LIST_EACH (const struct ranked, ranked, &ranking)
        ranking.items[ranked_at] = (void *)ranked->item;
    return ranking;
}

static struct list ranked_classes(const struct model *model, const struct lock_filter *filter,
                                  bool conditions, bool semaphores) {
    struct list ranking = {0};
    LIST_EACH (const struct lock_class, lock_class, &model->lock_classes.entries)
        if (lock_class->locks.count && lock_class->is_condition == conditions &&
            lock_class->is_semaphore == semaphores && has_name(lock_class, filter->name))
            add_if_passing(&ranking, lock_class, &lock_class->totals, filter);
    return items_in_order(ranking);
}

struct list ranked_lock_classes(const struct model *model, const struct lock_filter *filter) {
    return ranked_classes(model, filter, false, false);
}

struct list ranked_conditions(const struct model *model, const struct lock_filter *filter) {
    return ranked_classes(model, filter, true, false);
}

struct list ranked_semaphores(const struct model *model, const struct lock_filter *filter) {
    return ranked_classes(model, filter, true, true);
}

struct list ranked_locks(const struct lock_class *lock_class, const struct lock_filter *filter) {
    bool takes_all = !filter->name || text_matches(lock_class->name, filter->name);
    struct list ranking = {0};
    LIST_EACH (const struct lock, lock, &lock_class->locks)
        if (takes_all || text_matches(lock->name, filter->name))
            add_if_passing(&ranking, lock, &lock->totals, filter);
    return items_in_order(ranking);
}

static struct list named_locks_of(const struct lock_class *lock_class,
                                  const struct lock_filter *filter) {
    if (lock_class->is_static)
        return ranked_locks(lock_class, filter);
    struct lock *whole = NEW(struct lock);
    *whole = (struct lock){lock_class, lock_class->name, .kind = lock_class->kind,
                           .first_use = lock_class->first_use, .totals = lock_class->totals};
    struct list locks = {0};
    list_add(&locks, whole);
    return locks;
}

struct list ranked_named_locks(const struct model *model, const struct lock_filter *filter) {
    struct list classes = ranked_lock_classes(model, filter), ranking = {0};
    LIST_EACH (const struct lock_class, lock_class, &classes) {
        struct list locks = named_locks_of(lock_class, filter);
        LIST_EACH (const struct lock, lock, &locks)
            add_if_passing(&ranking, lock, &lock->totals, filter);
    }
    return items_in_order(ranking);
}

struct contention contention_of(const struct lock_class *lock_class) {
    struct contention contention = {.unheld_ns = lock_class->totals.wait_ns};
    struct map blamed[LOCK_MODES] = {0}, holders[LOCK_MODES] = {0}, waiters[LOCK_MODES] = {0};
    LIST_EACH (const struct lock_use, use, &lock_class->uses) {
        const struct lock_totals *totals = &use->totals;
        struct place place = place_of_lock_use(use->path);
        int64_t waits =
            use->mode == PP_CONDITION ? totals->locked : totals->contended + totals->timed_out;
        lock_totals_add(&contention.totals[use->mode], totals);
        contention.unheld_ns -= use->blame_ns;
        if (use->blame_ns > 0)
            places_add(&blamed[use->mode], place, use->blame_ns, totals->locked);
        if (totals->locked && use->mode != PP_CONDITION)
            places_add(&holders[use->mode], place, totals->hold_ns, totals->locked);
        if (waits)
            places_add(&waiters[use->mode], place, totals->wait_ns, waits);
    }
    for (size_t mode = 0; mode < LOCK_MODES; mode++) {
        contention.blamed[mode] = places_ranked(&blamed[mode]);
        contention.holders[mode] = places_ranked(&holders[mode]);
        contention.waiters[mode] = places_ranked(&waiters[mode]);
    }
    contention.unheld_ns = MAX(0, contention.unheld_ns);
    return contention;
}

const struct place *most_blamed(const struct contention *contention) {
    const struct place *most = NULL;
    for (size_t mode = 0; mode < LOCK_MODES; mode++) {
        const struct list *blamed = &contention->blamed[mode];
        const struct place *first = blamed->count ? blamed->items[0] : NULL;
        if (first && (!most || first->value > most->value))
            most = first;
    }
    return most;
}

static struct finding *contention_finding(const struct lock_class *lock_class) {
    struct finding *finding = new_finding(FINDING_CONTENTION, NULL, lock_class->totals.contended);
    const char *locks = lock_class->lock_count > 1
                            ? text_format("the %s locks of %s",
                                          format_count(lock_class->lock_count), lock_class->name)
                            : lock_class->name;
    finding->title =
        text_format("threads waited %s for %s", format_duration(lock_class->totals.wait_ns), locks);
    struct contention contention = contention_of(lock_class);
    const struct place *holder = most_blamed(&contention);
    if (holder)
        add_step(finding, text_format("%s while held by", format_duration(holder->value)), *holder);
    else
        add_step(finding, "first used", place_of_lock_use(lock_class->first_use));
    return finding;
}

void detect_contention(const struct model *model, struct list *findings) {
    enum { MOST_LOCKS = 3 };
    struct list classes =
        ranked_lock_classes(model, &(struct lock_filter){.min_wait_ns = NS_PER_MS});
    LIST_EACH (const struct lock_class, lock_class, &classes)
        if (lock_class_at < MOST_LOCKS)
            list_add(findings, contention_finding(lock_class));
}
