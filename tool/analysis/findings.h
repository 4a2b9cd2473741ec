/* What is wrong, in words, with the lines involved. */
#ifndef ANALYSIS_FINDINGS_H
#define ANALYSIS_FINDINGS_H

#include "analysis/leaks.h"

/* The first six are those of enum pp_problem_kind. */
enum finding_kind {
#define FINDING_KIND(name, ...) FINDING_##name,
#include "analysis/finding_kinds.def"
    FINDING_KIND_COUNT
};

enum finding_subject { OF_DESCRIPTORS, OF_LOCKS, OF_THREADS, OF_MEMORY, OF_RESOURCES };

/* Which list the findings of a kind are in. */
enum gravity {
    GRAVITY_PROBLEM,
    GRAVITY_EITHER,  /* a problem, unless the finding says that it is a warning */
    GRAVITY_WARNING, /* suspect, but it may be meant */
    GRAVITY_LEAK,    /* fails a check, but reports have a section for it */
    GRAVITY_HINT,    /* fails nothing, so there is nothing to suppress */
};

struct kind_facts {
    const char *name;
    enum finding_subject subject;
    enum gravity gravity;
    const char *meaning;
};

struct finding_step {
    const char *label;     /* what happened there: "closed again" */
    const char *lock_name; /* or NULL */
    struct place place;
};

struct finding {
    enum finding_kind kind;
    bool is_warning;
    const char *title;
    const char *advice; /* what to do about it, or NULL */
    const char *target; /* of the descriptor that it is about, or NULL */
    int64_t count;      /* how often it happened, or how many leaked */
    bool title_has_count;
    const struct process *process; /* where it first did; NULL for contention */
    struct list steps;             /* struct finding_step, at least one */
    const struct place *culprit;   /* the step's place to look at first */
    /* The deadlock that this order of locks has led to, which tells people the same; or NULL. */
    const struct finding *told_by;
};

const struct kind_facts *kind_facts(enum finding_kind kind);
const char *finding_kind_name(enum finding_kind kind);
/* A bit for each kind whose findings can have that gravity. */
uint32_t kinds_of_gravity(enum gravity gravity);
/* The bit of the kind among `kinds` that has this name, in any case; or 0. */
uint32_t kind_named(const char *name, uint32_t kinds);
/* "leak, deadlock" */
const char *kinds_text(uint32_t kinds);
/* The title, and how often it happened if the title does not say. */
const char *finding_text(const struct finding *finding);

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
/* What is suspect, but may be meant. */
struct list find_warnings(const struct model *model);
/* Failures, likely leaks, warnings, and the locks that were waited for most. */
struct list find_all(const struct model *model);

/* Those that no other of them tells. */
struct list without_retellings(struct list findings);

/* For some or all of a group's descriptors. */
struct finding *leak_finding(const struct descriptor_group *group, const struct list *descriptors);

#endif
