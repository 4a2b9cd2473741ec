/* Open descriptors, grouped by the line that opened them, with how likely each is to be a leak. */
#ifndef ANALYSIS_LEAKS_H
#define ANALYSIS_LEAKS_H

#include "analysis/places.h"

/* From least to most suspect. */
enum verdict {
    VERDICT_STARTUP,      /* opened at start-up, once or for each thread, and kept */
    VERDICT_IN_USE,       /* the process has not ended, and may yet close them */
    VERDICT_LEFT_OPEN,    /* at exit, though the line's others were closed */
    VERDICT_NEVER_CLOSED, /* none of the line's ever was */
    VERDICT_RISING,       /* they piled up over the run */
};

struct descriptor_group {
    struct place place;
    const struct resource *resource; /* if they are its handles; else NULL */
    enum verdict verdict;            /* the worst of any process */
    int64_t opened, closed, oldest_age_ns;
    uint32_t kinds; /* a bit for each enum pp_descriptor_kind */
    struct list
        descriptors;     /* struct descriptor: the live ones, by process and then oldest first */
    struct list closers; /* struct place: where the others were closed; value is how many */
};

/* A list of struct descriptor_group, most suspect first. */
struct list descriptor_groups(const struct model *model);
/* The same for a declared resource's handles. */
struct list resource_groups(const struct model *model, const struct resource *resource);
/* The groups of descriptors, followed by those of each resource. */
struct list all_leak_groups(const struct model *model);

const char *verdict_name(enum verdict verdict);
/* As "epoll,pipe". */
const char *descriptor_kinds_text(uint32_t kinds);
/* Returns false for a target such as "pipe:[4242]", which says no more than the kind does. */
bool has_informative_target(const struct descriptor *descriptor);

/* "12 in CLOSE_WAIT, 1 in ESTABLISHED", or nothing if no state is known. */
const char *socket_states_text(const struct list *descriptors);

/* The distinct real stacks of a list of descriptors, as struct place; value is how many. */
struct list descriptor_stacks(const struct list *descriptors);

#endif
