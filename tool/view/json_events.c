#include "view/events.h"

#include "base/pool.h"
#include "view/json_parts.h"

static void write_own_data(yajl_gen json, const struct event *event) {
    if (!event->own.name)
        json_integer(json, "code", event->own.code);
    if (event->kind == EVENT_VALUES) {
        json_begin_array(json, "values");
        for (uint32_t i = 0; i < event->own.count; i++)
            json_integer(json, NULL, ((const int64_t *)event->own.data)[i]);
        json_end_array(json);
        return;
    }
    json_string(json, event_word(event->kind),
                event->kind == EVENT_TEXT ? event->own.data : event_bytes_text(event));
    json_integer(json, "size", event->own.whole_count);
}

static void write_descriptor(yajl_gen json, const struct event *event) {
    json_integer(json, "fd", event->descriptor.number);
    json_integer(json, "live", event->descriptor.live);
    if (event->kind == EVENT_OPEN) {
        json_string(json, "type", event->descriptor.kind);
        json_string(json, "target", event->descriptor.target);
    }
    if (event->descriptor.path) {
        struct place place = place_of(event->descriptor.path);
        write_place(json, &place);
    }
}

void write_event_details(yajl_gen json, const struct event *event) {
    enum event_kind kind = event->kind;
    if (event->use) {
        json_string(json, "mode",
                    event->use->is_off_cpu ? "off_cpu" : lock_mode_name(event->use->mode));
        write_place(json, &event->use->place);
    }
    if (kind == EVENT_WAKE && event->has_failed)
        json_bool(json, "failed", true);
    if (kind == EVENT_OPEN || kind == EVENT_CLOSE)
        write_descriptor(json, event);
    if (has_own_data(kind))
        write_own_data(json, event);
    if (kind == EVENT_OVERWRITTEN || kind == EVENT_DROPPED)
        json_integer(json, "lost", (int64_t)event->lost);
    if (event->unseen & START_UNSEEN)
        json_bool(json, "start_unseen", true);
    if (event->unseen & END_UNSEEN)
        json_bool(json, "end_unseen", true);
}

struct writer {
    yajl_gen json;
    int64_t from_ns;
};

static void write_event(void *context, const struct event *event) {
    const struct writer *writer = context;
    yajl_gen json = writer->json;
    enum event_kind kind = event->kind;
    if (event->ns < writer->from_ns)
        return;
    void *mark = pool_mark();
    json_begin_object(json, NULL);
    json_integer(json, "ns", event->ns);
    json_integer(json, "pid", event->thread->process->process->pid);
    json_integer(json, "tid", event->thread->tid);
    json_string(json, "kind", event_word(kind));
    json_string(json, "name", event_name(event));
    if (ends_span(kind))
        json_integer(json, "duration_ns", event->ns - event->since_ns);
    write_event_details(json, event);
    json_end_object(json);
    yajl_gen_reset(json, "\n");
    pool_rewind(mark);
}

void show_events_json(struct timeline *timeline, struct time_window window) {
    struct writer writer = {json_open(stdout, false), window.from_ns};
    timeline_play(timeline, window.to_ns, write_event, &writer);
    json_close(writer.json);
}
