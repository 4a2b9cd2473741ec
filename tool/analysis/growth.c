#include "analysis/growth.h"

#include "base/pool.h"
#include "base/text.h"

#include <string.h>

static const char *shared_name(struct comparison *comparison, const char *name) {
    return map_intern(&comparison->names, name, strlen(name) + 1, strlen(name) + 1);
}

static void match_paths(struct comparison *comparison, enum side side) {
    const struct list *paths = &comparison->models[side]->paths.entries;
    struct change **change_of = comparison->change_of[side] =
        NEW_ARRAY(struct change *, paths->count);
    LIST_EACH (const struct path, path, paths) {
        if (!path->frame)
            continue;
        struct change wanted = {change_of[path->parent->id],
                                .name = shared_name(comparison, path->frame->function->name)};
        change_of[path->id] = MAP_INTERN(&comparison->paths, &wanted, values);
    }
}

struct comparison compare_models(const struct model *before, const struct model *after) {
    struct comparison comparison = {.models = {before, after}};
    match_paths(&comparison, BEFORE);
    match_paths(&comparison, AFTER);
    return comparison;
}

int64_t comparable_value(const struct model *model, const struct counter *counter, int64_t value) {
    return counter->unit == UNIT_SAMPLES ? whole_number((double)value * (double)model->sample_ns)
                                         : value;
}

static int greatest_growth_first(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    return LARGER_FIRST(a->values[AFTER] - a->values[BEFORE], b->values[AFTER] - b->values[BEFORE]);
}

static struct list ranked_changes(const struct map *candidates) {
    struct list changes = {0};
    LIST_EACH (const struct change, change, &candidates->entries)
        if (change->values[BEFORE] != change->values[AFTER])
            list_add(&changes, change);
    list_sort(&changes, greatest_growth_first);
    return changes;
}

static void add_side(struct comparison *comparison, enum side side, const struct counter *counter) {
    const struct model *model = comparison->models[side];
    LIST_EACH (const struct path, path, &model->paths.entries) {
        int64_t value = comparable_value(model, counter, path_amount(path, counter).value);
        if (!value)
            continue;
        struct change *change = comparison->change_of[side][path->id];
        if (!change->values[side] || value > change->place.value) {
            bool is_lock_counter =
                counter->id >= COUNTER_LOCK_COUNT && counter->id <= COUNTER_LOCK_BLAME;
            change->place = is_lock_counter ? place_of_lock_use(path) : place_of(path);
            change->place.value = value;
        }
        struct amount sum = {.value = change->values[side]};
        amount_add(&sum, (struct amount){.value = value}, counter->kind);
        change->values[side] = sum.value;
    }
}

struct list path_changes(struct comparison *comparison, const struct counter *counters[SIDES]) {
    LIST_EACH (struct change, change, &comparison->paths.entries)
        change->values[BEFORE] = change->values[AFTER] = 0;
    for (enum side side = BEFORE; side < SIDES; side++)
        if (counters[side])
            add_side(comparison, side, counters[side]);
    return ranked_changes(&comparison->paths);
}

struct list lock_wait_changes(struct comparison *comparison) {
    struct map locks = {0};
    for (enum side side = BEFORE; side < SIDES; side++)
        LIST_EACH (const struct lock_class, lock_class,
                   &comparison->models[side]->lock_classes.entries) {
            struct change wanted = {.name = shared_name(comparison, lock_class->name)};
            struct change *change = MAP_INTERN(&locks, &wanted, values);
            change->values[side] += lock_class->is_condition ? 0 : lock_class->totals.wait_ns;
        }
    return ranked_changes(&locks);
}

static const char *signature_of(struct comparison *comparison, const struct finding *finding) {
    return shared_name(comparison, text_format("%s %s", finding_kind_name(finding->kind),
                                               finding->culprit->function->name));
}

struct list new_failures(struct comparison *comparison) {
    struct list before = find_failures(comparison->models[BEFORE]);
    struct list after = find_failures(comparison->models[AFTER]), fresh = {0};
    struct map known = {0};
    LIST_EACH (const struct finding, finding, &before) {
        const char *signature = signature_of(comparison, finding);
        map_intern(&known, &signature, sizeof signature, sizeof signature);
    }
    LIST_EACH (const struct finding, finding, &after) {
        const char *signature = signature_of(comparison, finding);
        if (!map_find(&known, &signature, sizeof signature))
            list_add(&fresh, finding);
    }
    return fresh;
}
