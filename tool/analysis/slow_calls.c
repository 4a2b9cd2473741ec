#include "analysis/slow_calls.h"

#include "analysis/naming.h"
#include "base/text.h"

#include <sys/param.h>

static int slowest_call_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct slow_call *)a)->ns, ((const struct slow_call *)b)->ns);
}

struct list ranked_slow_calls(const struct slow_subject *subject) {
    struct list calls = {0};
    list_add_all(&calls, subject->calls);
    list_sort(&calls, slowest_call_first);
    return calls;
}

static int64_t longest_ns(const struct slow_subject *subject) {
    int64_t ns = subject->times.longest_ns;
    LIST_EACH (const struct slow_call, call, &subject->calls)
        ns = MAX(ns, call->ns);
    return ns;
}

static int slowest_subject_first(const void *a, const void *b) {
    return LARGER_FIRST(longest_ns(a), longest_ns(b));
}

struct list ranked_slow_subjects(const struct model *model, const char *pattern) {
    struct list subjects = {0};
    LIST_EACH (const struct slow_subject, subject, &model->slow_subjects.entries)
        if (subject->function ? function_matches(subject->function, pattern)
                              : text_matches(subject->name, pattern))
            list_add(&subjects, subject);
    list_sort(&subjects, slowest_subject_first);
    return subjects;
}

struct list times_of_slow_call(const struct slow_call *call) {
    struct map times = {0};
    int64_t running_ns = call->ns - call->forgotten_ns - call->unlisted_ns, samples = 0;
    LIST_EACH (const struct slow_part, part, &call->parts) {
        running_ns -= part->ns;
        samples += part->activity.cause == PP_CAUSE_RUNNING ? part->count : 0;
    }
    LIST_EACH (const struct slow_part, part, &call->parts) {
        bool is_running = part->activity.cause == PP_CAUSE_RUNNING;
        int64_t ns = is_running ? MAX(0, running_ns) / MAX(1, samples) * part->count : part->ns;
        line_times_add(&times, part->activity, part->activity.cause != PP_CAUSE_RUNNABLE, ns,
                       part->count);
    }
    return line_times_ranked(&times);
}
