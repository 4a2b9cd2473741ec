#include "analysis/places.h"

#include <sys/param.h>

static struct place place_at(const struct path *start, const struct path *whole) {
    static const struct function unknown = {UNKNOWN_NAME, "", "", .name = UNKNOWN_NAME};
    const struct frame *frame = start->frame;
    const char *library = path_library(whole);
    return (struct place){frame->flags & FRAME_MARK ? &unknown : frame->function,
                          frame->file,
                          library,
                          frame->line,
                          .path = start,
                          .stack =
                              library && (whole->frame->flags & FRAME_FOREIGN) ? whole : start};
}

struct place place_of(const struct path *path) {
    return place_at(path_in_user_code(path), path);
}

struct place place_of_lock_use(const struct path *path) {
    return place_at(path_at_lock_user(path), path);
}

bool folds_lock_wrappers(const struct counter *counter) {
    return (counter->id >= COUNTER_LOCK_COUNT && counter->id <= COUNTER_LOCK_BLAME) ||
           counter->id == COUNTER_WALL_TIME;
}

struct place place_for_counter(const struct counter *counter, const struct path *path) {
    return folds_lock_wrappers(counter) ? place_of_lock_use(path) : place_of(path);
}

uint64_t place_signature(const struct place *place) {
    uint64_t hash = place->line;
    for (const struct path *path = place->path; path->frame; path = path->parent)
        hash = hash_with(hash + 1, (uint64_t)path->frame->function->id << 32);
    return hash;
}

struct place *places_add(struct map *places, struct place place, int64_t value, int64_t count) {
    place.value = place.count = place.path_value = 0;
    struct place *sum = MAP_INTERN(places, &place, path);
    sum->value += value;
    sum->count += count;
    if (sum->path == place.path) {
        sum->path_value += value;
    } else if (value > sum->path_value) {
        sum->path = place.path;
        sum->stack = place.stack;
        sum->path_value = value;
    }
    return sum;
}

static int largest_first(const void *left, const void *right) {
    const struct place *a = left, *b = right;
    return a->value != b->value ? LARGER_FIRST(a->value, b->value)
                                : LARGER_FIRST(a->count, b->count);
}

struct list places_ranked(struct map *places) {
    list_sort(&places->entries, largest_first);
    return places->entries;
}

/* The innermost caller in `path` that `other` does not share, or NULL. */
static const struct path *first_difference(const struct path *path, const struct path *other) {
    if (path->frame != other->frame)
        return NULL;
    for (; path->frame && path->frame == other->frame; other = other->parent)
        path = path->parent;
    return path->frame ? path : NULL;
}

void find_distinguishing_callers(const struct list *places) {
    enum { MOST_COMPARED = 64 };
    struct list first = {places->items, .count = MIN(places->count, MOST_COMPARED)};
    LIST_EACH (struct place, place, &first) {
        LIST_EACH (const struct place, other, &first) {
            const struct path *caller = first_difference(place->path, other->path);
            if (caller && (!place->distinguishing_caller ||
                           caller->depth < place->distinguishing_caller->depth))
                place->distinguishing_caller = caller;
        }
    }
}

static void keep_largest(struct map *places, struct place place, struct amount amount) {
    struct place *largest = places_add(places, place, 0, amount.count);
    if (amount.value > largest->value) {
        largest->value = amount.value;
        largest->path = place.path;
        largest->stack = place.stack;
    }
}

struct list counter_places(const struct model *model, const struct counter *counter) {
    struct map places = {0};
    LIST_EACH (const struct path, path, &model->paths.entries) {
        struct amount own = path_amount(path, counter);
        if (own.value && counter->kind == COUNTER_MAXIMUM)
            keep_largest(&places, place_of(path), own);
        else if (own.value)
            places_add(&places, place_for_counter(counter, path), own.value, own.count);
    }
    return places_ranked(&places);
}

struct list peak_places(const struct model *model, const struct counter *counter) {
    struct map places = {0};
    LIST_EACH (const struct path, path, &model->paths.entries) {
        int64_t peak = path_amount(path, counter).peak;
        if (peak)
            keep_largest(&places, place_of(path), (struct amount){.value = peak});
    }
    return places_ranked(&places);
}
