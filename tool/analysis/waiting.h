/* Elapsed time gathered by line: what threads waited for, and what they waited behind. */
#ifndef ANALYSIS_WAITING_H
#define ANALYSIS_WAITING_H

#include "analysis/places.h"

/* One cause at one line of the user's code. All `running` is one, and so is all `runnable`; the
   place is then the line that has most. */
struct line_time {
    uint64_t cause; /* enum pp_cause */
    const char *detail;
    const struct function *function;
    uint64_t line;

    int64_t ns, count;
    struct place place;
    struct map places;
    struct map behind; /* struct line_time: what the threads that it waited for were doing */
};

/* Returns the key and the place for an activity, with no time yet. */
struct line_time line_time_of(struct activity_at activity);
/* Adds to the struct line_time in a map of them, and returns it. Unless `by_line` is set, all
   the lines of one cause share an entry. */
struct line_time *line_times_add(struct map *times, struct activity_at activity, bool by_line,
                                 int64_t ns, int64_t count);
/* Longest first. */
struct list line_times_ranked(struct map *times);

/* A group's struct line_times, ranked. */
struct list times_of_group(const struct thread_group *group);
/* A ranked list of what a class's holders or signallers did while other threads waited. */
struct list times_behind_class(const struct model *model, const struct lock_class *lock_class);
/* The same for all the waits at one path. */
struct list times_behind_activity(const struct model *model, struct activity_at activity);

/* The struct thread_groups: those with most work first, and the idle ones last. */
struct list ranked_thread_groups(const struct model *model);

int64_t total_wall_ns(const int64_t by_cause[PP_CAUSES]);

#endif
