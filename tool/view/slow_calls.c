#include "view/slow_calls.h"

#include "analysis/naming.h"
#include "analysis/slow_calls.h"
#include "base/text.h"
#include "view/time_table.h"

#include <sys/param.h>

enum {
    LEAST_SHARE = 50 /* a fiftieth */,
    LEAST_SHARE_FOLLOWED = 10,
    PLACE_LINES = 2,
    LONGEST_BAR = 40
};

static const char *figures_text(const struct slow_subject *subject) {
    const struct distribution *times = &subject->times;
    const char *count = format_plural(times->count, subject->function ? "call" : "run");
    if (!times->count)
        return count;
    if (times->count == 1)
        return text_format("%s, of %s", count, format_duration(times->longest_ns));
    return text_format("%s, median %s, 99th percentile %s, longest %s", count,
                       format_duration(distribution_quantile(times, 0.5)),
                       format_duration(distribution_quantile(times, 0.99)),
                       format_duration(times->longest_ns));
}

/* Prints a row for each power of ten. A bar's length is the logarithm of its count, so that one
   call in a million still shows. */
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

static void add_cause_row(struct time_table *table, const char *text, struct line_time time) {
    struct table_row *row = TABLE_ADD(&table->table, "", text_format("  %s", text));
    row->style = STYLE_SUSPECT;
    time_table_place(table, row, &time, PLACE_LINES);
}

/* Shows the thread that ended a wait: who it was, what it was doing, and what that activity usually
   waits behind. */
static void add_waker(struct time_table *table, const struct model *model,
                      const struct slow_part *part) {
    const char *who = part->waker_name ? text_format("%s (%d)", part->waker_name, part->waker_tid)
                                       : "another thread";
    add_cause_row(
        table,
        text_format("%s by %s", part->activity.cause == PP_CAUSE_LOCK ? "held" : "woken", who),
        (struct line_time){.place = place_of_lock_use(part->waker)});
    if (!part->waker_activity.path)
        return;
    struct line_time doing = line_time_of(part->waker_activity);
    add_cause_row(table, text_format("which was in [%s]", line_time_cause(&doing)), doing);
    struct list further = times_behind_activity(model, part->waker_activity);
    const struct line_time *commonest = further.count ? further.items[0] : NULL;
    if (commonest)
        add_cause_row(table, text_format("usually behind [%s]", line_time_cause(commonest)),
                      *commonest);
}

static const struct slow_part *longest_woken_part(const struct slow_call *call,
                                                  const struct line_time *time) {
    const struct slow_part *longest = NULL;
    LIST_EACH (const struct slow_part, part, &call->parts) {
        struct line_time own = line_time_of(part->activity);
        if (part->waker && own.cause == time->cause && own.detail == time->detail &&
            own.function == time->function && own.line == time->line &&
            (!longest || part->ns > longest->ns))
            longest = part;
    }
    return longest;
}

static void show_times(const struct report *report, const struct slow_call *call) {
    int64_t least_ns = report->all ? 0 : call->ns / LEAST_SHARE, rest_ns = call->ns;
    struct list times = times_of_slow_call(call);
    struct time_table table = {.table = {{">", "", ""}, .indent = 2}};
    bool has_samples = false;
    LIST_EACH (const struct line_time, time, &times) {
        bool is_running = time->cause == PP_CAUSE_RUNNING;
        has_samples |= is_running;
        rest_ns -= time->ns;
        if (time->ns < least_ns)
            continue;
        const char *cause = line_time_cause(time);
        if (is_running || time->count > 1)
            cause = text_format("%s, %s", cause,
                                format_plural(time->count, is_running ? "sample" : "wait"));
        time_table_place(&table, TABLE_ADD(&table.table, format_duration(time->ns), cause), time,
                         PLACE_LINES);
        const struct slow_part *woken = longest_woken_part(call, time);
        if (woken && time->ns >= call->ns / LEAST_SHARE_FOLLOWED)
            add_waker(&table, report->model, woken);
    }
    rest_ns -= call->forgotten_ns + call->unlisted_ns;
    if (!has_samples && !call->is_unfinished && rest_ns >= MAX(1, least_ns))
        TABLE_ADD(&table.table, format_duration(rest_ns), "running", "(no sample fell in it)");
    if (call->unlisted_ns > least_ns)
        TABLE_ADD(&table.table, format_duration(call->unlisted_ns), "shorter waits",
                  "(at other lines)");
    if (call->forgotten_ns > 0)
        TABLE_ADD(&table.table, format_duration(call->forgotten_ns), "unknown",
                  "(its start, before the samples and waits that are kept)");
    time_table_print(&table, report->all);
}

static void show_inside(const struct report *report, const struct slow_call *call) {
    show_times(report, call);
    if (call->minor_faults || call->major_faults)
        screen_say(STYLE_PLAIN, 2, "%s, %s from disk",
                   format_plural(call->minor_faults + call->major_faults, "page fault"),
                   call->major_faults ? format_count(call->major_faults) : "none");
    if (call->event_count >= PP_RECENT_EVENTS)
        screen_say(STYLE_FAINT, 2, "any earlier events were not kept");
    LIST_EACH (const struct slow_event, event, &call->events) {
        if (event_at == PP_SLOW_EVENTS / 2 && call->event_count > PP_SLOW_EVENTS)
            screen_say(STYLE_FAINT, 2, "%s not kept",
                       format_plural(call->event_count - PP_SLOW_EVENTS, "event"));
        screen_say(STYLE_PLAIN, 2, "event after %s: %s  %s", format_duration(event->after_ns),
                   event->name, event->data_text);
    }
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
        screen_say(STYLE_SUSPECT, 2,
                   "No call began while `slow` was on, unless it was inlined there: then mark it "
                   "noinline, or put a PROFPLUG_REGION in it.");
    else if (!calls.count && subject->over_ns)
        screen_say(STYLE_PLAIN, 2, "None took as long as %s.", format_duration(subject->over_ns));
    if (subject->times.count > 1)
        show_histogram(&subject->times);
    LIST_EACH (const struct slow_call, call, &calls)
        if (call_at < report_rows(report, 3))
            show_call(report, subject, call, call_at + 1);
}

/* A glob may match many functions that never ran, which are left out. The first is always kept, so
   that something is shown. */
static struct list subjects_that_ran(const struct list *subjects) {
    struct list ran = {0};
    LIST_EACH (const struct slow_subject, subject, subjects)
        if (!subject_at || subject->times.count || subject->calls.count || subject->abandoned)
            list_add(&ran, subject);
    return ran;
}

void show_slow_calls(const struct report *report, const struct list *subjects) {
    struct list ran = subjects_that_ran(subjects);
    size_t shown = report->all ? SIZE_MAX : 3;
    LIST_EACH (const struct slow_subject, subject, &ran) {
        if (subject_at == shown)
            break;
        if (subject_at)
            putchar('\n');
        show_subject(report, subject);
    }
    screen_more(shown, ran.count, "function");
}

void show_slow_summary(const struct report *report) {
    struct list subjects = ranked_slow_subjects(report->model, "*");
    struct list ran = subjects_that_ran(&subjects);
    size_t shown = report_rows(report, 5);
    if (ran.count)
        screen_heading("Slow calls", "`profplug slowest` explains them");
    LIST_EACH (const struct slow_subject, subject, &ran)
        if (subject_at < shown)
            screen_say(STYLE_PLAIN, 2, "%s: %s", short_name(subject->name, 40),
                       figures_text(subject));
    screen_more(shown, ran.count, "function");
}
