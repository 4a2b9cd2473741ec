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

uint64_t place_outline(const struct place *place) {
    uint64_t hash = place->line;
    for (const struct path *path = place->path; path->frame; path = path->parent)
        hash =
            (hash ^ hash >> 29 ^ (uint64_t)path->frame->function->id << 32) * 0x9e3779b97f4a7c15 +
            1;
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

void tell_places_apart(const struct list *places) {
    enum { MOST_COMPARED = 64 };
    struct list first = {places->items, .count = MIN(places->count, MOST_COMPARED)};
    LIST_EACH (struct place, place, &first) {
        LIST_EACH (const struct place, other, &first) {
            const struct path *caller = first_difference(place->path, other->path);
            if (caller && (!place->telling_caller || caller->depth < place->telling_caller->depth))
                place->telling_caller = caller;
        }
    }
}
