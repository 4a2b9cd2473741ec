/* Functions, call paths, and the amounts that counters charge to them. No string here is NULL
   unless a comment says so. Strings hold the program's own bytes, and must be escaped for output:
   see base/text.h. */
#ifndef MODEL_PATHS_H
#define MODEL_PATHS_H

#include "base/list.h"
#include "base/units.h"

#include <sys/param.h>

#define UNKNOWN_NAME "[unknown]"

enum counter_id {
#define COUNTER(name, ...) COUNTER_##name,
#include "model/counters.def"
    BUILT_IN_COUNTERS,
};

enum counter_kind {
    COUNTER_SUM,
    COUNTER_LEVEL,   /* rises and falls, and has a peak */
    COUNTER_MAXIMUM, /* values combine by taking the larger */
    COUNTER_MOMENT,  /* a level as it stood at one moment */
};

/* `value` is the sum over `count` events. Only a COUNTER_LEVEL has a `peak`. Where paths or
   processes are merged, that is the sum of their peaks, which need not have come at the same
   time. */
struct amount {
    int64_t count, value, peak;
};

static inline bool amount_is_zero(struct amount amount) {
    return !amount.count && !amount.value && !amount.peak;
}

static inline void value_add(int64_t *sum, int64_t more, enum counter_kind kind) {
    *sum = kind == COUNTER_MAXIMUM ? MAX(*sum, more) : *sum + more;
}

static inline void amount_add(struct amount *sum, struct amount more, enum counter_kind kind) {
    sum->count += more.count;
    value_add(&sum->value, more.value, kind);
    sum->peak += more.peak;
}

struct counter {
    const char *name, *description;
    const char *word; /* of PROFPLUG, that records it */
    size_t id;        /* its place in model.counters; the built-in ones come first */
    enum unit unit;
    enum counter_kind kind;
    bool is_own;              /* the program counted it through profplug.h */
    bool is_declared;         /* it is a NAME_USED or NAME_LIVE of a track file */
    bool is_estimate;         /* some of it was scaled up from samples */
    bool is_recorded;         /* by some process */
    bool is_partial;          /* some process did not record it */
    const char *blind_reason; /* why it is not recorded though its word was on, or NULL */
    struct amount total;      /* its peak adds up the processes' peaks, not the paths' */
};

/* An executable or a shared object. */
struct module {
    const char *path;     /* may be empty */
    const char *build_id; /* in hexadecimal; may be empty */
    size_t id;            /* its place in model.modules */
    const char *failure;  /* why frames in it have no names, or NULL */
    bool is_program;
};

/* See lock_wrappers.h. */
enum lock_role { LOCK_ROLE_UNKNOWN, WRAPS_LOCK, USES_LOCK };

struct function {
    const char *symbol; /* mangled, so that overloads differ */
    const char *file;   /* may be empty */
    const char
        *binary;      /* the module's base name if the plugin did not build it and it has no file */
    size_t id;        /* its place in model.functions */
    const char *name; /* demangled, without parameters; equal names are equal pointers */
    const struct module *module; /* the first that it was seen in, or NULL */
    uint32_t line;
    enum lock_role lock_role;
    uint32_t lock_line; /* the line of its lock call, if it is a wrapper */
};

enum frame_flag {
    FRAME_INLINED = 1,     /* into the frame before it */
    FRAME_SYSTEM = 2,      /* its line is in a system header */
    FRAME_CALL_SITE = 4,   /* its line is that of a call or a sample, not the function's first */
    FRAME_FOREIGN = 8,     /* the plugin did not build it */
    FRAME_IN_PROGRAM = 16, /* foreign, and in the executable */
    FRAME_UNNAMED = 32,    /* foreign, and called after its module and offset */
    FRAME_MARK = 64,       /* a marker such as [gap] or [signal], not a function */
};

struct frame {
    const struct function *function;
    const char *file;
    const struct module *module; /* or NULL */
    const char *library;         /* format 1: the library that made the call, or NULL */
    uint32_t line;
    uint32_t flags; /* enum frame_flag */
    size_t id;      /* its place in model.frames */
};

struct charge {
    const struct counter *counter;
    struct amount amount;
    struct charge *next;
};

/* A node of the one tree that all threads and processes share. Siblings may be different lines of
   one function. A path can be very deep: never recurse over it. */
struct path {
    struct path *parent;       /* NULL for the root, which has no frame and no charges */
    const struct frame *frame; /* the innermost */
    struct path *first_child, *next_sibling; /* the newest first */
    struct charge *charges;                  /* its own, without its children's */
    uint32_t id;            /* its index in model.paths, which is greater than its parent's */
    uint32_t depth : 27;    /* its number of frames */
    uint32_t flags : 3;     /* enum pp_node_flag */
    uint32_t ownership : 2; /* the highest enum ownership of its frames: see paths.c */
};

/* There can be millions of paths, so they are not kept in a map. */
struct path_tree {
    struct list entries;         /* struct path, by id; the root is the first */
    struct htab *older_children; /* children too far down a long list to search for */
    char *unused, *unused_end;   /* the rest of the block that new paths and charges are cut from */
};

/* The child of `parent` that ends in `frame`, which is added if it is new. */
struct path *path_child(struct path_tree *tree, struct path *parent, const struct frame *frame);

/* The counter's amount in a list of charges. It is added, as zeros, if the list has none. */
struct amount *amount_in(struct path_tree *tree, struct charge **charges,
                         const struct counter *counter);

/* The amount of the counter with this id in a list of charges, or zeros. */
static inline struct amount charged_amount(const struct charge *charges, size_t counter_id) {
    for (const struct charge *charge = charges; charge; charge = charge->next)
        if (charge->counter->id == counter_id)
            return charge->amount;
    return (struct amount){0};
}

static inline struct amount path_amount(const struct path *path, const struct counter *counter) {
    return charged_amount(path->charges, counter->id);
}

/* The paths that a counter charges, or that any does if it is NULL, and all their callers. They are
   in depth-first pre-order, without the root. */
struct list charged_paths(const struct path_tree *tree, const struct counter *counter);

/* A list of the path's struct frames, outermost first. */
struct list path_frames(const struct path *path);

/* Cuts the path off after its innermost frame of the user's own code. That is the innermost
   plugin-built frame outside system headers. If there is none, it is the executable's innermost
   frame outside them, and failing that any function. The result ends in a marker only if the path
   has nothing else. */
const struct path *path_in_user_code(const struct path *path);
/* The same, also leaving out the program's own lock wrappers. */
const struct path *path_at_lock_user(const struct path *path);

/* Whether it is in a system header, or in the C or C++ library. */
bool frame_is_stdlib(const struct frame *frame);

/* The library, built without the plugin, that made the path's last call; or NULL. */
const char *path_library(const struct path *path);
/* Removes the foreign frames and markers at the end of the path, but never the user's innermost
   frame. */
const struct path *path_before_library(const struct path *path);

#endif
