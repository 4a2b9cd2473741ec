/* Lines of the user's code, each standing for all the paths that end there. */
#ifndef ANALYSIS_PLACES_H
#define ANALYSIS_PLACES_H

#include "model/model.h"

struct place {
    const struct function *function;
    const char *file;
    const char *library; /* that acted for it, or NULL */
    uint64_t line;

    const struct path *path; /* up to the place; the weightiest, if several lead there */
    int64_t value, count;
    int64_t path_value;       /* the part of `value` that `path` brought */
    const struct path *stack; /* `path`, and the frames of a library that acted for it */
    /* The innermost caller that tells it from others of a list at the same line; or NULL. */
    const struct path *telling_caller;
};

/* For the line that opened or closed a descriptor, and for the one that used a lock. */
struct place place_of(const struct path *path);
struct place place_of_lock_use(const struct path *path);
/* Whichever of the two suits what the counter counts. */
struct place place_for_counter(const struct counter *counter, const struct path *path);
bool folds_lock_wrappers(const struct counter *counter);

/* A hash that is equal for places at one line with the same functions above it. */
uint64_t place_outline(const struct place *place);

/* Adds to the struct place in a map of them, and returns it. */
struct place *places_add(struct map *places, struct place place, int64_t value, int64_t count);
/* Largest value first. */
struct list places_ranked(struct map *places);
/* Sets `telling_caller` of the first few places in a list. */
void tell_places_apart(const struct list *places);

#endif
