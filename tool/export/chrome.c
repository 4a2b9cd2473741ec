/* Chrome's trace event JSON. A call's begin event (B) is held back until the call, or something in
   it, has proved longer than --min-duration. So each thread's B and E events come in order, and
   only its stack is kept in memory. */
#include "export/chrome.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"
#include "view/events.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { NUMBER_ROOM = 24, BEYOND_ANY_PID = 10000000 };

/* Perfetto never ends a slice that lies 255 deep in its track. */
enum { TRACK_DEPTH = 200, MOST_NESTED_REGIONS = 50 };

/* Writes the digits before END, and returns their start. */
static char *microseconds_before(char *end, int64_t ns) {
    uint64_t rest = (uint64_t)ns;
    for (int place = 0; place <= 3 || rest; place++, rest /= 10) {
        if (place == 3)
            *--end = '.';
        *--end = (char)('0' + rest % 10);
    }
    return end;
}

static void write_microseconds(yajl_gen json, const char *key, int64_t ns) {
    char number[NUMBER_ROOM], *end = number + sizeof number, *start = microseconds_before(end, ns);
    json_string(json, NULL, key);
    yajl_gen_number(json, start, (size_t)(end - start));
}

void chrome_start(struct chrome *chrome, const struct chrome_head *head, const char *phase,
                  int64_t ns) {
    yajl_gen json = chrome->json;
    yajl_gen_reset(json, chrome->has_events ? ",\n" : "\n");
    chrome->has_events = true;
    json_begin_object(json, NULL);
    json_string(json, "ph", phase);
    json_string(json, "name", head->name);
    if (head->category)
        json_string(json, "cat", head->category);
    json_integer(json, "pid", chrome->processes[head->process->id].pid);
    json_integer(json, "tid", head->tid);
    write_microseconds(json, "ts", MAX(ns, chrome->request->window.from_ns));
}

static void check_output(const struct chrome *chrome) {
    if (ferror_unlocked(chrome->request->out))
        fail("cannot write the timeline: %s", strerror(errno));
}

void chrome_finish(struct chrome *chrome) {
    json_end_object(chrome->json);
    check_output(chrome);
}

void chrome_begin_span(struct chrome *chrome, const struct chrome_head *head, int64_t ns) {
    chrome_start(chrome, head, "b", ns);
    json_integer(chrome->json, "id", ++chrome->last_id);
    json_begin_object(chrome->json, "args");
}

void chrome_end_span(struct chrome *chrome, const struct chrome_head *head, int64_t ns) {
    json_end_object(chrome->json);
    chrome_finish(chrome);
    chrome_start(chrome, head, "e", ns);
    json_integer(chrome->json, "id", chrome->last_id);
    chrome_finish(chrome);
}

bool chrome_wants(const struct chrome *chrome, int64_t since_ns, int64_t ns) {
    return ns >= chrome->request->window.from_ns &&
           ns - since_ns >= chrome->request->min_duration_ns;
}

static struct chrome_head head_for(const struct traced_thread *thread, const char *category,
                                   const char *name) {
    return (struct chrome_head){thread->process, thread->tid, category, name};
}

static void write_arguments(struct chrome *chrome, const struct event *event) {
    json_begin_object(chrome->json, "args");
    write_event_details(chrome->json, event);
    json_end_object(chrome->json);
}

static void write_metadata(struct chrome *chrome, struct chrome_head head, const char *key,
                           const char *value) {
    chrome_start(chrome, &head, "M", 0);
    json_begin_object(chrome->json, "args");
    json_string(chrome->json, key, value);
    json_end_object(chrome->json);
    chrome_finish(chrome);
}

/* ---- A thread's own tracks ---- */

/* The tid of the track for something with `level` calls around it. A stack that is too deep for one
   track continues in made-up threads. */
static int32_t track_at(struct chrome *chrome, const struct traced_thread *thread, size_t level) {
    size_t track = level / TRACK_DEPTH;
    if (!track)
        return thread->tid;
    struct chrome_head head = head_for(thread, NULL, "thread_name");
    head.tid =
        (int32_t)(BEYOND_ANY_PID + track * chrome->request->timeline->threads.count + thread->id);
    if (track > chrome->threads[thread->id].extra_tracks) {
        chrome->threads[thread->id].extra_tracks = track;
        write_metadata(
            chrome, head, "name",
            text_format("%s from depth %zu", traced_thread_text(thread), track * TRACK_DEPTH));
    }
    return head.tid;
}

/* TEXT as a JSON string that outlasts the shared pool's rewinding. */
static const char *quoted(const struct traced_process *process, const char *text) {
    size_t room = sizeof "\\u0000" * (strlen(text) + 1);
    char *copy = pool_alloc(process->recording->pool, room);
    FILE *out = fmemopen(copy, room, "w");
    if (!out)
        fail("out of memory");
    yajl_gen json = json_open(out, false);
    json_string(json, NULL, text);
    json_close(json);
    fclose(out);
    return copy;
}

/* Nearly every event is the start or end of a call, so those are put together from cached strings
   rather than by yajl. */
static void write_call_edge(struct chrome *chrome, const struct traced_thread *thread,
                            struct traced_function *function, char phase, int64_t ns) {
    FILE *out = chrome->request->out;
    char start[] = ",\n{\"ph\":\"?\",\"name\":", number[NUMBER_ROOM + 2] = {[NUMBER_ROOM] = '}'};
    if (!function->json_name)
        function->json_name = quoted(thread->process, function->function->name);
    *strchr(start, '?') = phase;
    fputs_unlocked(start, out);
    fputs_unlocked(function->json_name, out);
    fputs_unlocked(chrome->threads[thread->id].members, out);
    fputs_unlocked(
        microseconds_before(number + NUMBER_ROOM, MAX(ns, chrome->request->window.from_ns)), out);
    check_output(chrome);
}

/* speedscope pairs a B with an E only if their arguments are equal too, so they have none. */
static void write_edge(struct chrome *chrome, const struct traced_thread *thread, size_t level,
                       const char *phase, int64_t ns) {
    const struct activity *activity = &thread->stack.items[level];
    struct traced_function *function = activity->function;
    if (function && level < TRACK_DEPTH) {
        write_call_edge(chrome, thread, function, *phase, ns);
        return;
    }
    struct chrome_head head =
        function ? head_for(thread, NULL, function->function->name)
                 : head_for(thread, "wait",
                            text_format(activity->awaited->is_off_cpu ? "[%s]" : "wait for %s",
                                        activity->awaited->name));
    head.tid = track_at(chrome, thread, level);
    chrome_start(chrome, &head, phase, ns);
    chrome_finish(chrome);
}

static void begin_stack(struct chrome *chrome, const struct traced_thread *thread) {
    for (size_t *begun = &chrome->threads[thread->id].begun; *begun < thread->stack.count; ++*begun)
        write_edge(chrome, thread, *begun, "B", thread->stack.items[*begun].since_ns);
}

static void end_top(struct chrome *chrome, const struct event *event) {
    const struct traced_thread *thread = event->thread;
    size_t *begun = &chrome->threads[thread->id].begun;
    if (*begun < thread->stack.count && !chrome_wants(chrome, event->since_ns, event->ns))
        return;
    begin_stack(chrome, thread);
    write_edge(chrome, thread, --*begun, "E", event->ns);
}

static void write_span(struct chrome *chrome, const struct event *event, const char *category,
                       const char *name) {
    struct chrome_head head = head_for(event->thread, category, name);
    chrome_begin_span(chrome, &head, event->since_ns);
    json_string(chrome->json, "thread", traced_thread_text(event->thread));
    write_event_details(chrome->json, event);
    chrome_end_span(chrome, &head, event->ns);
}

/* Whether it is the innermost region, and began in the call in which it ends. */
static bool region_nests(const struct event *event) {
    const struct activities *stack = &event->thread->stack, *regions = &event->thread->regions;
    return !event->unseen && event->activity == &regions->items[regions->count - 1] &&
           event->activity->within == (stack->count ? stack->items[stack->count - 1].serial : 0);
}

static void write_region(struct chrome *chrome, const struct event *event) {
    const struct traced_thread *thread = event->thread;
    if (!region_nests(event) || thread->regions.count > MOST_NESTED_REGIONS ||
        event->since_ns <= chrome->request->window.from_ns) {
        write_span(chrome, event, "region", event_name(event));
        return;
    }
    struct chrome_head head = head_for(thread, "region", event_name(event));
    begin_stack(chrome, thread);
    head.tid = track_at(chrome, thread, thread->stack.count ? thread->stack.count - 1 : 0);
    chrome_start(chrome, &head, "X", event->since_ns);
    write_microseconds(chrome->json, "dur", event->ns - event->since_ns);
    chrome_finish(chrome);
}

static const char *instant_name(const struct event *event) {
    if (event->kind == EVENT_SIGNAL)
        return text_format("signal %s", event_name(event));
    if (event->kind == EVENT_OVERWRITTEN || event->kind == EVENT_DROPPED)
        return text_format("%s %s", format_plural((int64_t)event->lost, "event"),
                           event_word(event->kind));
    return event->kind == EVENT_RESUMED ? "tracing resumed" : event_name(event);
}

static void write_instant(struct chrome *chrome, const struct event *event) {
    struct chrome_head head = head_for(event->thread, event_word(event->kind), instant_name(event));
    chrome_start(chrome, &head, "i", event->ns);
    json_string(chrome->json, "s", "t");
    write_arguments(chrome, event);
    chrome_finish(chrome);
}

static bool is_instant(enum event_kind kind) {
    return kind >= EVENT_VALUES && kind != EVENT_BEGIN && kind != EVENT_END;
}

static void write_timed_event(struct chrome *chrome, const struct event *event) {
    bool is_wanted = chrome_wants(chrome, event->since_ns, event->ns);
    if (event->kind == EVENT_EXIT || event->kind == EVENT_WAKE)
        end_top(chrome, event);
    else if (event->kind == EVENT_RELEASE && is_wanted)
        write_span(chrome, event, "hold", text_format("hold %s", event_name(event)));
    else if (event->kind == EVENT_END && is_wanted)
        write_region(chrome, event);
    else if (event->kind == EVENT_SIGNAL ? is_wanted : is_instant(event->kind))
        write_instant(chrome, event);
}

static void write_event(void *context, const struct event *event) {
    struct chrome *chrome = context;
    if (event->kind == EVENT_OPEN || event->kind == EVENT_CLOSE) {
        chrome_note_descriptor(chrome, event);
    } else if (event->kind != EVENT_ENTER && event->ns >= chrome->request->window.from_ns) {
        void *mark = pool_mark();
        write_timed_event(chrome, event);
        pool_rewind(mark);
    }
}

/* ---- Names ---- */

/* The same pid can appear twice: after exec, in a snapshot, or on another host. */
static int64_t unique_pid(struct map *taken, int64_t pid) {
    while (!set_add(taken, (uint64_t)pid))
        pid += BEYOND_ANY_PID;
    return pid;
}

static void name_tracks(struct chrome *chrome) {
    struct map taken = {0};
    LIST_EACH (const struct traced_process, traced, &chrome->request->timeline->processes) {
        const struct process *process = traced->process;
        chrome->processes[traced->id].pid = unique_pid(&taken, process->pid);
        struct chrome_head head = {traced, process->pid, NULL, "process_name"};
        write_metadata(chrome, head, "name", process->program);
        head.name = "process_labels";
        write_metadata(chrome, head, "labels",
                       text_format("%s on %s; %s; %s; profplug %s", process->command, process->host,
                                   process->kernel, process->processor, process->writer_version));
    }
    LIST_EACH (const struct traced_thread, thread, &chrome->request->timeline->threads) {
        write_metadata(chrome, head_for(thread, NULL, "thread_name"), "name", thread->name);
        chrome->threads[thread->id].members = text_format(
            ",\"pid\":%" PRId64 ",\"tid\":%d,\"ts\":", chrome->processes[thread->process->id].pid,
            thread->tid);
    }
}

void export_chrome(const struct export_request *request) {
    struct timeline *timeline = request->timeline;
    timeline->shows_progress = isatty(STDERR_FILENO) && !isatty(fileno(request->out));
    struct chrome chrome = {
        request, json_open(request->out, false),
        .processes = NEW_ARRAY(struct chrome_process, timeline->processes.count + 1),
        .threads = NEW_ARRAY(struct chrome_thread, timeline->threads.count + 1)};
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", request->out);
    name_tracks(&chrome);
    timeline_play(timeline, request->window.to_ns, write_event, &chrome);
    LIST_EACH (const struct traced_process, process, &timeline->processes)
        chrome_finish_descriptors(&chrome, process);
    fputs("\n]}\n", request->out);
    json_close(chrome.json);
}
