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
    int64_t path_value; /* the part of `value` that `path` brought */
};

/* For the line that opened or closed a descriptor, and for the one that used a lock. */
struct place place_of(const struct path *path);
struct place place_of_lock_use(const struct path *path);

/* Adds to the struct place in a map of them, and returns it. */
struct place *places_add(struct map *places, struct place place, int64_t value, int64_t count);
/* Largest value first. */
struct list places_ranked(struct map *places);

/* "function  file.c:12  via library", with a long C++ name shortened. */
const char *place_text(const struct place *place);
/* The same followed by as many of its callers as fit in about `columns`. */
const char *place_text_with_callers(const struct place *place, size_t columns);
/* The callers alone, innermost first. */
const char *callers_text(const struct path *path, size_t columns);

/* "file.c:12", without the folder. Empty if the file is unknown. */
const char *location_text(const char *file, uint64_t line);
/* At most `columns` wide. Template arguments are the first to go. */
const char *short_name(const char *name, size_t columns);

#endif
