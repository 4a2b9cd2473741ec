/* A finding is something wrong with the program, in words and with the lines involved. Detectors
   make them, and every view and exporter shows them all alike. finding_kinds.def lists the kinds.
 */
#ifndef ANALYSIS_FINDINGS_H
#define ANALYSIS_FINDINGS_H

#include "analysis/leaks.h"

enum finding_kind {
#define FINDING_KIND(name, ...) FINDING_##name,
#include "analysis/finding_kinds.def"
    FINDING_KIND_COUNT
};

enum finding_subject { OF_DESCRIPTORS, OF_LOCKS, OF_THREADS, OF_MEMORY, OF_RESOURCES };

enum severity {
    SEVERITY_PROBLEM, /* fails `check` */
    SEVERITY_EITHER,  /* a problem, unless the finding says that it is a warning */
    SEVERITY_WARNING, /* suspect, but may be meant; fails `check` only with --fail-on */
    SEVERITY_LEAK,    /* fails `check`, but has a section of its own in the report */
    SEVERITY_HINT,    /* is only a card on the HTML page, and cannot be suppressed */
};

/* Appends a struct finding to the list for each that it finds, the most important first. The list
   already holds what earlier detectors found. */
typedef void finding_detector(const struct model *model, struct list *findings);

/* One row of finding_kinds.def. */
struct kind_facts {
    const char *name;
    enum severity severity;
    enum finding_subject subject;
    uint32_t words;
    finding_detector *detect;
    const char *counters, *meaning;
};

/* NOLINTBEGIN(readability-redundant-declaration): rows may share a detector */
#define FINDING_KIND(name, text, severity, subject, words, detector, ...) finding_detector detector;
#include "analysis/finding_kinds.def"
/* NOLINTEND(readability-redundant-declaration) */

struct finding_step {
    const char *label;     /* what happened there, as "closed again"; it may be indented */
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
    const struct process *process; /* where it first happened; only a hint may have none */
    struct list steps;             /* struct finding_step, at least one */
    const struct place *culprit;   /* the place of the step to look at first */
    /* For a lock order: the deadlock that it led to, whose finding says the same. Else NULL. */
    const struct finding *duplicate_of;
};

/* ---- Kinds. A set of them is a uint32_t with a bit for each. ---- */

const struct kind_facts *kind_facts(enum finding_kind kind);
const char *finding_kind_name(enum finding_kind kind);
/* The kinds whose findings can have this severity. */
uint32_t kinds_of_severity(enum severity severity);
/* The one of `kinds` that has this name, in upper or lower case; or the empty set. */
uint32_t kind_named(const char *name, uint32_t kinds);
/* As "leak, deadlock". */
const char *kinds_text(uint32_t kinds);

/* ---- For detectors ---- */

/* The caller must give it a title and at least one step. */
struct finding *new_finding(enum finding_kind kind, const struct process *process, int64_t count);
/* The first step becomes the culprit. The caller may choose another. */
struct finding_step *add_step(struct finding *finding, const char *label, struct place place);
struct finding_step *add_lock_step(struct finding *finding, const char *label,
                                   const char *lock_name, const struct path *path);
/* Joins names as "a → b → a". */
const char *cycle_text(struct list names);

/* ---- For views. Each list is of struct finding. ---- */

/* The findings of a set of kinds. Only the detectors of those kinds run. */
struct list find_kinds(const struct model *model, uint32_t kinds);
struct list find_hangs(const struct model *model);
struct list find_problems(const struct model *model);
struct list find_warnings(const struct model *model);
/* Problems, then likely leaks, warnings and hints. */
struct list find_all(const struct model *model);
/* Leaves out each finding that is a duplicate of an earlier one in the list. */
struct list without_duplicates(struct list findings);

/* The title, and how often it happened if the title does not say. */
const char *finding_text(const struct finding *finding);
/* The step's label without its indentation. */
const char *step_label(const struct finding_step *step);

/* The finding for some or all of a group's descriptors. */
struct finding *leak_finding(const struct descriptor_group *group, const struct list *descriptors);

#endif
