/* What is wrong, in words, with the lines involved. */
#ifndef ANALYSIS_FINDINGS_H
#define ANALYSIS_FINDINGS_H

#include "analysis/leaks.h"

/* The first five are those of enum pp_problem_kind. */
#define FINDING_KINDS(KIND)                                                                        \
    KIND(DOUBLE_CLOSE, "double_close")                                                             \
    KIND(UNLOCK_NOT_HELD, "unlock_not_held")                                                       \
    KIND(DESTROY_LOCKED, "destroy_locked")                                                         \
    KIND(EXIT_LOCKED, "exit_locked")                                                               \
    KIND(LOCK_ORDER, "lock_order")                                                                 \
    KIND(DEADLOCK, "deadlock")                                                                     \
    KIND(ORPHANED_LOCK, "orphaned_lock")                                                           \
    KIND(STUCK, "stuck")                                                                           \
    KIND(EXHAUSTION, "exhaustion")                                                                 \
    KIND(LEAK, "leak")                                                                             \
    KIND(CONTENTION, "contention")

enum finding_kind {
#define KIND(name, text) FINDING_##name,
    FINDING_KINDS(KIND)
#undef KIND
        FINDING_KIND_COUNT
};

struct finding_step {
    const char *label;     /* what happened there: "closed again" */
    const char *lock_name; /* or NULL */
    struct place place;
};

struct finding {
    enum finding_kind kind;
    const char *title;
    int64_t count;                 /* how often it happened, or how many leaked */
    const struct process *process; /* where it first did; NULL for contention */
    struct list steps;             /* struct finding_step, at least one */
    const struct place *culprit;   /* the step's place to look at first */
    /* The deadlock that this order of locks has led to, which tells people the same; or NULL. */
    const struct finding *told_by;
};

const char *finding_kind_name(enum finding_kind kind);

struct finding *new_finding(enum finding_kind kind, const struct process *process, int64_t count);
/* The first step is the culprit, unless the caller says otherwise. */
struct finding_step *add_step(struct finding *finding, const char *label, struct place place);
struct finding_step *add_lock_step(struct finding *finding, const char *label,
                                   const char *lock_name, const struct path *path);
/* "a → b → a" */
const char *cycle_text(struct list names);

/* Each gives a list of struct finding, gravest first. This one: hangs and misuse. */
struct list find_problems(const struct model *model);
/* Each time that a process ran out of descriptors. */
struct list find_exhaustions(const struct model *model);
/* Problems, then exhaustions. */
struct list find_failures(const struct model *model);
/* Those, and then the likely leaks and the locks that were waited for most. */
struct list find_all(const struct model *model);

/* Those that no other of them tells. */
struct list without_retellings(struct list findings);

/* For some or all of a group's descriptors. */
struct finding *leak_finding(const struct descriptor_group *group, const struct list *descriptors);

#endif
