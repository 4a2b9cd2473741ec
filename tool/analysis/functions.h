/* One counter by function, with callers and callees. A recursive path passes through a function or
   a call several times, but adds to its total only once. */
#ifndef ANALYSIS_FUNCTIONS_H
#define ANALYSIS_FUNCTIONS_H

#include "model/model.h"

struct line_profile {
    const struct function_profile *function;
    const char *file; /* NULL for the code that has no lines */
    uint64_t line;

    int64_t own;
    const struct folded_call *most_in; /* the largest folded call on this line, or NULL */
};

/* The part of a line's own amount that fell in one function of the standard library. */
struct folded_call {
    const struct line_profile *line;
    const char *name;

    int64_t own;
};

struct function_profile {
    const char *name, *file, *binary;
    uint64_t line;

    struct amount own;
    int64_t total;                      /* its own value, and that of all that it calls */
    uint32_t flags;                     /* enum pp_node_flag */
    struct list callers, callees;       /* struct call_profile, largest first */
    const struct line_profile *hottest; /* its line with most of `own`, or NULL */
    size_t times_on_path;               /* used only while the profile is built */
};

struct call_profile {
    struct function_profile *caller, *callee;
    /* Of the call, in a list of callers. NULL if it is unknown, and in a list of callees. */
    const char *file;
    uint64_t line;

    int64_t total; /* of the callee, when called from this caller */
    size_t times_on_path;
};

/* VIEW_SELF ranks by `own`, and the others by `total`. Only VIEW_CALLERS lists calls. */
enum profile_view { VIEW_CUMULATIVE, VIEW_SELF, VIEW_CALLERS };

/* A list of struct function_profile for the functions that the counter charges, largest first. A
   function of the standard library is folded: it counts as the line that called it, unless it
   matches the glob `kept_stdlib`, which may be NULL. For lock counters and WALL_TIME, lock wrappers
   are folded too. */
struct list function_profiles(const struct model *model, const struct counter *counter,
                              enum profile_view view, const char *kept_stdlib);

/* The profile of the same function in another such list, or NULL. */
const struct function_profile *profile_like(const struct list *profiles,
                                            const struct function_profile *function);

#endif
