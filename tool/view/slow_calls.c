#include "view/slow_calls.h"

#include "analysis/naming.h"
#include "analysis/waiting.h"
#include "base/text.h"
#include "view/table.h"

#include <sys/param.h>

enum { LEAST_SHARE = 50 /* a fiftieth */, PLACE_COLUMNS = 50, LONGEST_BAR = 40 };

static const char *figures_text(const struct slow_subject *subject) {
    const struct distribution *times = &subject->times;
    const char *count = format_plural(times->count, subject->function ? "call" : "run");
    if (!times->count)
        return count;
    return text_format("%s, median %s, 99th percentile %s, longest %s", count,
                       format_duration(distribution_quantile(times, 0.5)),
                       format_duration(distribution_quantile(times, 0.99)),
                       format_duration(times->longest_ns));
}

/* A row for each power of ten. A bar's length goes by the digits of its count, so that one call in
   a million still shows. */
static void show_histogram(const struct distribution *times) {
    struct table table = {{">", ">", ""}, .indent = 2};
    for (int64_t from_ns = 0, to_ns = 100; from_ns <= times->longest_ns && to_ns < INT64_MAX / 10;
         from_ns = to_ns, to_ns *= 10) {
        int64_t count = distribution_count(times, from_ns, to_ns);
        const char *bar = "";
        for (int64_t rest = count, length = 0; rest && length < LONGEST_BAR; rest /= 2, length++)
            bar = text_format("%s▇", bar);
        if (count || table.rows.count)
            TABLE_ADD(&table, text_format("under %s", format_duration(to_ns)), format_count(count),
                      bar);
    }
    table_print(&table);
}

static void say_waker(const struct slow_part *part, size_t columns) {
    bool is_lock = part->activity.cause == PP_CAUSE_LOCK;
    struct place place = place_of_lock_use(part->waker);
    const char *text =
        text_format("%s %s %s, in %s.",
                    part->waker_tid ? text_format("Thread %d", part->waker_tid) : "A thread",
                    is_lock ? "held" : "ended the wait for", part->activity.detail,
                    place_text_with_callers(&place, columns));
    const struct activity_at *activity = &part->waker_activity;
    if (activity->path && activity->cause > PP_CAUSE_RUNNABLE) {
        place = place_of(activity->path);
        text = text_format("%s Meanwhile it was in %s, in %s.", text,
                           cause_text(activity->cause, activity->detail),
                           place_text_with_callers(&place, columns));
    } else if (activity->path) {
        text = text_format("%s Meanwhile it was %s.", text, cause_name(activity->cause));
    }
    screen_say(STYLE_SUSPECT, 2, "%s", text);
}

static void show_inside(const struct report *report, const struct slow_call *call) {
    size_t columns = report->all ? SIZE_MAX : PLACE_COLUMNS;
    int64_t least_ns = report->all ? 0 : call->ns / LEAST_SHARE, rest_ns = call->ns;
    struct list times = times_of_slow_call(call);
    struct table table = {{">", "", "", ""}, .indent = 2};
    bool has_samples = false;
    LIST_EACH (const struct line_time, time, &times) {
        bool is_running = time->cause == PP_CAUSE_RUNNING;
        has_samples |= is_running;
        rest_ns -= time->ns;
        if (time->ns >= least_ns)
            TABLE_ADD(&table, format_duration(time->ns), line_time_cause(time),
                      format_plural(time->count, is_running ? "sample" : "wait"),
                      line_time_place(time, columns));
    }
    rest_ns -= call->forgotten_ns + call->unlisted_ns;
    if (!has_samples && !call->is_unfinished && rest_ns >= MAX(1, least_ns))
        TABLE_ADD(&table, format_duration(rest_ns), "running", "no sample");
    if (call->unlisted_ns > least_ns)
        TABLE_ADD(&table, format_duration(call->unlisted_ns), "shorter waits", "",
                  "at other lines");
    if (call->forgotten_ns > 0)
        TABLE_ADD(&table, format_duration(call->forgotten_ns), "unknown", "",
                  "its start, before the samples and waits that are kept");
    table_print(&table);
    LIST_EACH (const struct slow_part, part, &call->parts)
        if (part->waker && part->ns >= MAX(least_ns, call->ns / 10))
            say_waker(part, columns);
    if (call->minor_faults || call->major_faults)
        screen_say(STYLE_PLAIN, 2, "%s, %s of them from disk.",
                   format_plural(call->minor_faults + call->major_faults, "page fault"),
                   call->major_faults ? format_count(call->major_faults) : "none");
    LIST_EACH (const struct slow_event, event, &call->events)
        screen_say(STYLE_PLAIN, 2, "After %s: %s  %s", format_duration(event->after_ns),
                   event->name, event->data_text);
}

static void show_call(const struct report *report, const struct slow_subject *subject,
                      const struct slow_call *call, size_t rank) {
    int64_t median_ns = distribution_quantile(&subject->times, 0.5);
    const char *comparison = call->is_unfinished ? "not ended, "
                             : median_ns
                                 ? text_format("%s the median, ", format_ratio(call->ns, median_ns))
                                 : "";
    const struct process *process = call->process;
    screen_heading(text_format("%zu. %s%s", rank, call->is_unfinished ? "at least " : "",
                               format_duration(call->ns)),
                   "%sin thread %s (%d)%s, at %.6f s", comparison, call->thread_name, call->tid,
                   report->model->processes.count > 1
                       ? text_format(" of %s (pid %d)", process->program, process->pid)
                       : "",
                   (double)call->began_ns / NS_PER_SECOND);
    show_inside(report, call);
}

static void show_subject(const struct report *report, const struct slow_subject *subject) {
    struct list calls = ranked_slow_calls(subject);
    screen_say(STYLE_HEADING, 0, "%s: %s", short_name(subject->name, 60), figures_text(subject));
    if (subject->may_be_cut_short)
        screen_say(
            STYLE_SUSPECT, 2,
            "It may end in a jump through a pointer or out of its module, and is then measured "
            "only up to that. Build it with -fno-optimize-sibling-calls to measure the rest.");
    if (subject->abandoned)
        screen_say(STYLE_SUSPECT, 2, "%s left by an exception or a jump, and %s not measured.",
                   format_plural(subject->abandoned, "more call"),
                   subject->abandoned > 1 ? "are" : "is");
    if (!subject->times.count && !calls.count)
        screen_say(
            STYLE_SUSPECT, 2,
            "If it ran, it was inlined there: mark it noinline, or put a PROFPLUG_REGION in it.");
    else if (!calls.count && subject->over_ns)
        screen_say(STYLE_PLAIN, 2, "None took as long as %s.", format_duration(subject->over_ns));
    show_histogram(&subject->times);
    LIST_EACH (const struct slow_call, call, &calls)
        if (call_at < report_rows(report, 3))
            show_call(report, subject, call, call_at + 1);
}

/* Of many that a glob matches, most may never have run. */
void show_slow_calls(const struct report *report, const struct list *subjects) {
    size_t shown = 0, count = 0;
    LIST_EACH (const struct slow_subject, subject, subjects) {
        bool has_run = subject->times.count || subject->calls.count || subject->abandoned;
        if ((subject_at && !has_run) || (count++ >= 3 && !report->all))
            continue;
        if (shown++)
            putchar('\n');
        show_subject(report, subject);
    }
    screen_more(shown, count, "function");
}

void show_slow_summary(const struct report *report) {
    struct list subjects = ranked_slow_subjects(report->model, "*");
    size_t shown = report_rows(report, 5);
    if (subjects.count)
        screen_heading("Slow calls", "`profplug slowest` explains them");
    LIST_EACH (const struct slow_subject, subject, &subjects)
        if (subject_at < shown)
            screen_say(STYLE_PLAIN, 2, "%s: %s", short_name(subject->name, 40),
                       figures_text(subject));
    screen_more(shown, subjects.count, "function");
}
