/* `profplug report`, section by section. */
#ifndef VIEW_REPORT_H
#define VIEW_REPORT_H

#include "analysis/contention.h"
#include "analysis/findings.h"
#include "analysis/fleet.h"
#include "analysis/functions.h"

struct report {
    const struct model *model;
    bool all;          /* leave nothing out */
    bool shows_stdlib; /* its frames, which otherwise fold into the line that called them */
    size_t rows;       /* how many of each list, or 0 for the section's own choice */
    struct lock_filter locks;
    enum grouping grouping;
};

/* How many rows a list should show: as --top or --all says, or else `default_rows`. */
size_t report_rows(const struct report *report, size_t default_rows);

/* The whole report: what is wrong, then the rest. */
void show_overview(const struct report *report);
void show_json(const struct report *report);

const char *process_text(const struct process *process);
const char *title_text(const struct model *model);
void show_title(const struct model *model);
void show_finding(const struct report *report, const struct finding *finding);
/* A section of findings, or nothing if the list is empty. */
void show_findings(const struct report *report, const char *heading, const char *noun,
                   struct list findings);
void warn_if_incomplete(const struct model *model);
void show_caveats(const struct model *model);

void show_descriptor_groups(const struct report *report);
void show_each_descriptor(const struct report *report);
/* The resources that a track file declares. */
void show_resources(const struct report *report);

/* Elapsed time by group of threads. */
void show_waiting(const struct report *report);
/* "condition 71%, sync 24%" */
const char *causes_text(const int64_t by_cause[PP_CAUSES]);

void show_contention(const struct report *report);
void show_lock_tables(const struct report *report);
/* Shows each class that passes the filter in full. Returns false if none does. */
bool show_lock_details(const struct report *report);

/* The heap by line, mappings, and what resident memory is made of. */
void show_memory(const struct report *report);

/* The first prints a heading with the counter's total. The second also lists its largest lines. */
void show_counter_heading(const struct model *model, const struct counter *counter);
void show_places(const struct report *report, const struct counter *counter);

/* Time, calls, CPU, heap, and the program's own counters and stopwatches. */
void show_profiles(const struct report *report);
/* `function` is a glob, or NULL for all. False if it matches none. */
bool show_profile(const struct report *report, const struct counter *counter,
                  enum profile_view view, const char *function);

/* The lines of the user's code that a counter charges, ranked. */
void show_lines(const struct report *report, const struct counter *counter);
/* The source of the functions that match, with the counter beside each line. `folder` is where to
   look for it, or NULL. False if the counter charges none of them. */
bool show_source(const struct report *report, const struct counter *counter, const char *pattern,
                 const char *folder);

void show_threads(const struct report *report);
void show_fleet(const struct report *report);
void show_outliers(const struct report *report);

/* A counter's value with its unit; samples are shown as CPU time, and an estimate has a ~. */
const char *counter_text(const struct model *model, const struct counter *counter, int64_t value);

/* A note to print after a counter's figures. It is empty if they are exact. */
const char *estimate_note(bool is_estimate);

/* A note to print after a peak. It is empty unless that is the sum of several processes' peaks. */
const char *summed_peaks_note(bool is_sum);

/* As "at most 9 at once". For several processes it gives the highest of their peaks. */
const char *peak_text(const struct model *model, const struct counter *counter);

#endif
