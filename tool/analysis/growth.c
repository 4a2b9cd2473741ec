#include "analysis/growth.h"

#include "base/pool.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

/* A library's inner frames tell the user nothing, and their offsets move. A system header's frames
   come and go with inlining. */
static bool varies_between_builds(const struct path *path) {
    uint32_t flags = path->frame->flags;
    return ((flags & FRAME_SYSTEM) && path->parent->frame) ||
           ((flags & (FRAME_FOREIGN | FRAME_MARK)) && path != path_in_user_code(path));
}

static void match_paths(struct comparison *comparison, enum side side) {
    const struct list *paths = &comparison->models[side]->paths.entries;
    struct change **change_of = comparison->change_of[side] =
        NEW_ARRAY(struct change *, paths->count);
    LIST_EACH (const struct path, path, paths) {
        if (!path->frame)
            continue;
        if (varies_between_builds(path)) {
            change_of[path->id] = change_of[path->parent->id];
            continue;
        }
        struct change wanted = {
            change_of[path->parent->id],
            .name = map_intern_text(&comparison->names, path->frame->function->name)};
        change_of[path->id] = MAP_INTERN(&comparison->paths, &wanted, values);
    }
}

struct comparison compare_models(const struct model *before, const struct model *after) {
    struct comparison comparison = {.models = {before, after}};
    match_paths(&comparison, BEFORE);
    match_paths(&comparison, AFTER);
    return comparison;
}

static const struct counter *counter_of_same_name(const struct model *model,
                                                  const struct counter *counter) {
    const struct counter *found = model_find_counter(model, counter->name);
    return found && strcmp(found->name, counter->name) == 0 ? found : NULL;
}

static void add_pair(struct list *pairs, const struct comparison *comparison,
                     const struct counter *counter) {
    struct counter_pair pair = {.name = counter->name,
                                .unit = shown_unit(counter),
                                .is_level = counter->kind == COUNTER_LEVEL ||
                                            counter->kind == COUNTER_MOMENT};
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct model *model = comparison->models[side];
        const struct counter *own = pair.counters[side] = counter_of_same_name(model, counter);
        if (own && !own->is_recorded)
            return;
        pair.sums_peaks |= own && own->id == COUNTER_MEM_PEAK && model->processes.count > 1;
        pair.is_estimate |= own && own->is_estimate;
        pair.totals[side] = own ? model_shown_value(model, own, own->total.value) : 0;
    }
    list_add(pairs, POOL_COPY(pair));
}

static double relative_growth(const struct counter_pair *pair) {
    double before = (double)pair->totals[BEFORE], after = (double)pair->totals[AFTER];
    return (after - before) / fmax(1, fmax(fabs(before), fabs(after)));
}

/* A level that grew ranks above a sum that grew, since any longer run has larger sums. */
static int most_grown_first(const void *left, const void *right) {
    const struct counter_pair *a = left, *b = right;
    double a_growth = relative_growth(a), b_growth = relative_growth(b);
    return LARGER_FIRST(a_growth + (a->is_level && a_growth > 0),
                        b_growth + (b->is_level && b_growth > 0));
}

struct list counter_pairs(const struct comparison *comparison, const char *name) {
    struct list pairs = {0};
    for (enum side side = BEFORE; side < SIDES; side++)
        LIST_EACH (const struct counter, counter, &comparison->models[side]->counters)
            if ((!name || strcasecmp(name, counter->name) == 0) &&
                (side == BEFORE || !counter_of_same_name(comparison->models[BEFORE], counter)))
                add_pair(&pairs, comparison, counter);
    list_sort(&pairs, most_grown_first);
    return pairs;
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

/* One line's part of a change, summed over all the lines of its callers. */
struct line_share {
    const struct change *change;
    struct place place;
};

static void add_side(struct comparison *comparison, enum side side, const struct counter *counter) {
    const struct model *model = comparison->models[side];
    struct map lines = {0};
    LIST_EACH (const struct path, path, &model->paths.entries) {
        int64_t value = model_shown_value(model, counter, path_amount(path, counter).value);
        if (!value)
            continue;
        struct change *change = comparison->change_of[side][path->id];
        struct line_share wanted = {change, place_for_counter(counter, path)};
        struct place *line = &((struct line_share *)MAP_INTERN(&lines, &wanted, place.path))->place;
        value_add(&line->value, value, counter->kind);
        if (value > line->path_value) {
            line->path = wanted.place.path;
            line->stack = wanted.place.stack;
            line->path_value = value;
        }
        if (!change->values[side] || line->value > change->place.value)
            change->place = *line;
        value_add(&change->values[side], value, counter->kind);
    }
}

struct list path_changes(struct comparison *comparison, const struct counter_pair *pair) {
    LIST_EACH (struct change, change, &comparison->paths.entries)
        change->values[BEFORE] = change->values[AFTER] = 0;
    for (enum side side = BEFORE; side < SIDES; side++)
        if (pair->counters[side])
            add_side(comparison, side, pair->counters[side]);
    return ranked_changes(&comparison->paths);
}

struct list lock_wait_changes(struct comparison *comparison) {
    struct map locks = {0};
    for (enum side side = BEFORE; side < SIDES; side++)
        LIST_EACH (const struct lock_class, lock_class,
                   &comparison->models[side]->lock_classes.entries) {
            struct change wanted = {.name = map_intern_text(&comparison->names, lock_class->name)};
            struct change *change = MAP_INTERN(&locks, &wanted, values);
            change->values[side] += lock_class->is_condition ? 0 : lock_class->totals.wait_ns;
        }
    return ranked_changes(&locks);
}

static const char *signature_of(struct comparison *comparison, const struct finding *finding) {
    return map_intern_text(
        &comparison->names,
        text_format("%s %s", finding_kind_name(finding->kind), finding->culprit->function->name));
}

struct list new_problems(struct comparison *comparison) {
    struct list before = find_problems(comparison->models[BEFORE]);
    struct list after = find_problems(comparison->models[AFTER]), fresh = {0};
    struct map known = {0};
    LIST_EACH (const struct finding, finding, &before)
        set_add(&known, (uintptr_t)signature_of(comparison, finding));
    LIST_EACH (const struct finding, finding, &after)
        if (!set_has(&known, (uintptr_t)signature_of(comparison, finding)))
            list_add(&fresh, finding);
    return fresh;
}
