#include "view/events.h"

#include "base/text.h"
#include "view/json_parts.h"
#include "view/table.h"

static const char *clock_name(enum pp_clock clock) {
    return clock == PP_CLOCK_TSC           ? "TSC"
           : clock == PP_CLOCK_ARM_COUNTER ? "generic timer"
                                           : "CLOCK_MONOTONIC";
}

void show_traced_process(const struct traced_process *traced) {
    const struct process *process = traced->process;
    screen_heading(text_format("%s (pid %d)", process->program, process->pid), "%s, %s",
                   process_state_name(process->state),
                   format_duration(traced->end_ns - traced->start_ns));
    screen_say(STYLE_PLAIN, 2, "command: %s", process->command);
    screen_say(STYLE_PLAIN, 2, "host: %s, %s, %s", process->host, process->kernel,
               process->processor);
    screen_say(STYLE_PLAIN, 2, "recorded by profplug %s on the %s with PROFPLUG=%s",
               process->writer_version, clock_name(process->clock), process->options);
    if (*process->reason)
        screen_say(STYLE_PLAIN, 2, "reason: %s", process->reason);
    if (process->losses[PP_LOSS_THREADS])
        screen_say(STYLE_SUSPECT, 2, "%s found no room in the recording",
                   format_plural(process->losses[PP_LOSS_THREADS], "more thread"));
}

static void show_traced_threads(const struct timeline *timeline,
                                const struct traced_process *process) {
    struct table table = {{">tid", ">events", ">overwritten", ">dropped", ">from", ">to", "thread"},
                          .indent = 2};
    LIST_EACH (const struct traced_thread, thread, &timeline->threads)
        if (thread->process == process)
            TABLE_ADD(
                &table, text_format("%d", thread->tid), format_count((int64_t)thread->event_count),
                format_count((int64_t)thread->overwritten), format_count((int64_t)thread->dropped),
                format_duration(thread->start_ns), format_duration(thread->end_ns), thread->name)
                ->style = thread->overwritten || thread->dropped ? STYLE_SUSPECT : STYLE_PLAIN;
    table_print(&table);
}

static void write_process(yajl_gen json, const struct traced_process *traced) {
    const struct process *process = traced->process;
    write_process_facts(json, process);
    json_string(json, "clock", clock_name(process->clock));
    json_integer(json, "start_ns", traced->start_ns);
    json_integer(json, "end_ns", traced->end_ns);
}

static void write_thread(yajl_gen json, const struct traced_thread *thread) {
    json_integer(json, "pid", thread->process->process->pid);
    json_integer(json, "tid", thread->tid);
    json_string(json, "name", thread->name);
    json_integer(json, "events", (int64_t)thread->event_count);
    json_integer(json, "overwritten", (int64_t)thread->overwritten);
    json_integer(json, "dropped", (int64_t)thread->dropped);
    json_integer(json, "start_ns", thread->start_ns);
    json_integer(json, "end_ns", thread->end_ns);
}

static void write_summary(const struct timeline *timeline) {
    yajl_gen json = json_open(stdout, true);
    json_begin_object(json, NULL);
    json_integer(json, "start_realtime_ns", timeline->start_realtime_ns);
    JSON_OBJECTS(json, "processes", &timeline->processes, write_process);
    JSON_OBJECTS(json, "threads", &timeline->threads, write_thread);
    json_end_object(json);
    json_close(json);
}

static void ignore_event(void *context, const struct event *event) {
    (void)context;
    (void)event;
}

void show_event_summary(struct timeline *timeline, bool as_json) {
    timeline_play(timeline, INT64_MAX, ignore_event, NULL);
    if (as_json) {
        write_summary(timeline);
        return;
    }
    LIST_EACH (const struct traced_process, process, &timeline->processes) {
        show_traced_process(process);
        show_traced_threads(timeline, process);
    }
}
