#include "analysis/waiting.h"

#include <string.h>

/* Running also passes over lock wrappers, since a holder's running time is shown at its lock
   call. */
static struct place place_of_activity(struct activity_at activity) {
    bool is_lock = activity.cause == PP_CAUSE_LOCK || activity.cause == PP_CAUSE_CONDITION ||
                   activity.cause == PP_CAUSE_RUNNING;
    return (is_lock ? place_of_lock_use : place_of)(activity.path);
}

struct line_time line_time_of(struct activity_at activity) {
    struct place place = place_of_activity(activity);
    return (struct line_time){activity.cause, activity.detail, place.function, place.line,
                              .place = place};
}

struct line_time *line_times_add(struct map *times, struct activity_at activity, bool by_line,
                                 int64_t ns, int64_t count) {
    struct place place = place_of_activity(activity);
    struct line_time wanted = {activity.cause, activity.detail, by_line ? place.function : NULL,
                               .line = by_line ? place.line : 0};
    struct line_time *time = MAP_INTERN(times, &wanted, ns);
    time->ns += ns;
    time->count += count;
    const struct place *sum = places_add(&time->places, place, ns, count);
    if (!time->place.function || sum->value >= time->place.value)
        time->place = *sum;
    return time;
}

static struct line_time *add_time(struct map *times, struct activity_at activity, int64_t ns,
                                  int64_t count) {
    return line_times_add(times, activity, activity.cause > PP_CAUSE_RUNNABLE, ns, count);
}

static int longest_time_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct line_time *)a)->ns, ((const struct line_time *)b)->ns);
}

struct list line_times_ranked(struct map *times) {
    list_sort(&times->entries, longest_time_first);
    return times->entries;
}

static void add_times_behind(struct map *times, const struct wall_time *wait) {
    LIST_EACH (const struct time_behind, behind, &wait->behind)
        add_time(times, behind->activity, behind->ns, 0);
}

struct list times_of_group(const struct thread_group *group) {
    struct map times = {0};
    LIST_EACH (const struct wall_time, time, &group->times)
        add_times_behind(&add_time(&times, time->activity, time->ns, time->count)->behind, time);
    return line_times_ranked(&times);
}

struct list times_behind_class(const struct model *model, const struct lock_class *lock_class) {
    struct map times = {0};
    LIST_EACH (const struct wall_time, time, &model->wall_times.entries)
        if (time->lock_class == lock_class)
            add_times_behind(&times, time);
    return line_times_ranked(&times);
}

struct list times_behind_activity(const struct model *model, struct activity_at activity) {
    struct map times = {0};
    LIST_EACH (const struct wall_time, time, &model->wall_times.entries)
        if (memcmp(&time->activity, &activity, sizeof activity) == 0)
            add_times_behind(&times, time);
    return line_times_ranked(&times);
}

int64_t total_wall_ns(const int64_t by_cause[PP_CAUSES]) {
    int64_t ns = 0;
    for (size_t cause = 0; cause < PP_CAUSES; cause++)
        ns += by_cause[cause];
    return ns;
}

/* The time in which the threads had something to do, rather than waiting for work. */
static int64_t work_ns(const struct thread_group *group) {
    const int64_t *ns = group->wall_ns;
    return ns[PP_CAUSE_RUNNING] + ns[PP_CAUSE_RUNNABLE] + ns[PP_CAUSE_LOCK] + ns[PP_CAUSE_IO] +
           ns[PP_CAUSE_SYNC] + ns[PP_CAUSE_OTHER];
}

static int most_work_first(const void *left, const void *right) {
    const struct thread_group *a = left, *b = right;
    if (a->is_idle != b->is_idle)
        return LARGER_FIRST(b->is_idle, a->is_idle);
    return a->is_idle ? LARGER_FIRST(a->thread_count, b->thread_count)
                      : LARGER_FIRST(work_ns(a), work_ns(b));
}

struct list ranked_thread_groups(const struct model *model) {
    struct list groups = {0};
    list_add_all(&groups, model->thread_groups.entries);
    list_sort(&groups, most_work_first);
    return groups;
}
