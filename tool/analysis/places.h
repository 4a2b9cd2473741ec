/* A place is a line of the user's own code. It stands for all the paths that end there, or in a
   library that the line called. */
#ifndef ANALYSIS_PLACES_H
#define ANALYSIS_PLACES_H

#include "model/model.h"

struct place {
    const struct function *function;
    const char *file;
    const char *library; /* the library that this line called, or NULL */
    uint64_t line;

    const struct path *path; /* up to this line; of several, the one with the largest value */
    int64_t value, count;
    int64_t path_value;       /* the part of `value` that `path` brought */
    const struct path *stack; /* `path`, followed by the library's frames */
    /* The innermost caller that differs from other places at the same line in a list; or NULL. */
    const struct path *distinguishing_caller;
};

/* The place at which a path ends. The second also passes over lock wrappers. */
struct place place_of(const struct path *path);
struct place place_of_lock_use(const struct path *path);
/* Whichever of the two suits what the counter counts. */
struct place place_for_counter(const struct counter *counter, const struct path *path);
bool folds_lock_wrappers(const struct counter *counter);

/* A hash that is equal for places at one line with the same functions above it. */
uint64_t place_signature(const struct place *place);

/* Adds to the struct place in a map of them, and returns it. */
struct place *places_add(struct map *places, struct place place, int64_t value, int64_t count);
/* Largest value first. */
struct list places_ranked(struct map *places);
/* Sets `distinguishing_caller` in the first few places of a list. */
void find_distinguishing_callers(const struct list *places);

/* The lines that the counter charges directly: a ranked list of struct place. */
struct list counter_places(const struct model *model, const struct counter *counter);
/* The same, by the highest peak of any path that ends there. */
struct list peak_places(const struct model *model, const struct counter *counter);

#endif
