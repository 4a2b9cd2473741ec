/* `profplug slowest --json` for the calls that `slow` kept. */
#include "view/slow_calls.h"

#include "analysis/slow_calls.h"
#include "view/json_parts.h"

static void write_waker(yajl_gen json, const struct slow_part *part) {
    struct place place = place_of_lock_use(part->waker);
    const struct activity_at *activity = &part->waker_activity;
    json_string(json, "lock", part->activity.detail);
    json_string(json, "did", part->activity.cause == PP_CAUSE_LOCK ? "hold" : "signal");
    json_integer(json, "wait_ns", part->ns);
    json_integer(json, "tid", part->waker_tid);
    write_place(json, &place);
    if (!activity->path)
        return;
    place = place_of(activity->path);
    json_begin_object(json, "meanwhile");
    json_string(json, "cause", cause_name(activity->cause));
    json_string(json, "detail", activity->detail);
    write_place(json, &place);
    write_stack(json, place.path);
    json_end_object(json);
}

static void write_slow_event(yajl_gen json, const struct slow_event *event) {
    json_integer(json, "after_ns", event->after_ns);
    json_string(json, "name", event->name);
    json_string(json, "data", event->data_text);
}

static void write_slow_call(yajl_gen json, const struct slow_subject *subject,
                            const struct slow_call *call) {
    struct list times = times_of_slow_call(call), wakers = {0};
    LIST_EACH (const struct slow_part, part, &call->parts)
        if (part->waker)
            list_add(&wakers, part);
    json_begin_object(json, NULL);
    json_string(json, "name", subject->name);
    json_bool(json, "whole", !call->is_unfinished);
    json_integer(json, "pid", call->process->pid);
    json_integer(json, "tid", call->tid);
    json_string(json, "thread", call->thread_name);
    json_integer(json, "start_ns", call->began_ns);
    json_integer(json, "duration_ns", call->ns);
    JSON_OBJECTS(json, "times", &times, write_line_time);
    json_integer(json, "unknown_ns", call->forgotten_ns + call->unlisted_ns);
    JSON_OBJECTS(json, "culprits", &wakers, write_waker);
    json_integer(json, "minor_faults", call->minor_faults);
    json_integer(json, "major_faults", call->major_faults);
    json_integer(json, "event_count", call->event_count);
    JSON_OBJECTS(json, "events", &call->events, write_slow_event);
    json_end_object(json);
}

static void write_histogram(yajl_gen json, const struct distribution *times) {
    json_begin_array(json, "histogram");
    for (int64_t from_ns = 0, to_ns = 2; from_ns <= times->longest_ns && to_ns < INT64_MAX / 2;
         from_ns = to_ns, to_ns *= 2) {
        int64_t count = distribution_count(times, from_ns, to_ns);
        if (!count)
            continue;
        json_begin_object(json, NULL);
        json_integer(json, "below_ns", to_ns);
        json_integer(json, "count", count);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_subject(yajl_gen json, const struct slow_subject *subject, size_t most_calls) {
    struct list calls = ranked_slow_calls(subject);
    json_string(json, "name", subject->name);
    json_bool(json, "region", !subject->function);
    json_integer(json, "whole_calls", subject->times.count);
    json_integer(json, "partial_calls", subject->abandoned);
    json_integer(json, "total_ns", subject->total_ns);
    json_begin_object(json, "median");
    json_integer(json, "duration_ns", distribution_quantile(&subject->times, 0.5));
    json_end_object(json);
    json_integer(json, "p99_ns", distribution_quantile(&subject->times, 0.99));
    json_integer(json, "max_ns", subject->times.longest_ns);
    json_bool(json, "may_be_cut_short", subject->may_be_cut_short);
    write_histogram(json, &subject->times);
    json_begin_array(json, "slowest");
    LIST_EACH (const struct slow_call, call, &calls)
        if (call_at < most_calls)
            write_slow_call(json, subject, call);
    json_end_array(json);
}

/* The slowest subject's members go at the top level, as in the JSON for a trace. The other subjects
   go in "others". */
void show_slow_calls_json(const struct report *report, const char *pattern,
                          const struct list *subjects) {
    yajl_gen json = json_open(stdout, true);
    json_begin_object(json, NULL);
    json_string(json, "pattern", pattern);
    write_subject(json, subjects->items[0], report_rows(report, 3));
    json_begin_array(json, "others");
    for (size_t i = 1; i < subjects->count; i++) {
        json_begin_object(json, NULL);
        write_subject(json, subjects->items[i], report_rows(report, 3));
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_close(json);
}
