/* The calls that `slow` measured and kept. */
#include "model/merge.h"

#include "base/pool.h"
#include "base/text.h"

#include <inttypes.h>
#include <sys/param.h>

static struct slow_subject *subject_at(struct merge *merge, pp_ref ref) {
    const struct pp_slow_subject *record = recording_get(merge->recording, ref, PP_SLOW_SUBJECT);
    if (!record)
        return NULL;
    const struct function *function =
        record->function ? resolve_function(&merge->resolver, record->function)->function : NULL;
    struct slow_subject wanted = {
        function,
        .name = function ? function->name : resolve_string(&merge->resolver, record->region)};
    return MAP_INTERN(&merge->model->slow_subjects, &wanted, times);
}

static struct activity_at activity_in(struct merge *merge, pp_ref ref) {
    const struct pp_wall_time *time = recording_get(merge->recording, ref, PP_WALL_TIME);
    return time ? resolve_activity(&merge->resolver, time->node, time->cause, time->detail)
                : (struct activity_at){NULL, "", PP_CAUSE_OTHER};
}

static void add_part(struct merge *merge, struct slow_call *call,
                     const struct pp_slow_part *record) {
    const struct thread *waker = merge_thread_of(merge, record->waker);
    bool is_known = waker && waker->thread_count == 1;
    struct slow_part part = {activity_in(merge, record->time),
                             (int64_t)record->ns,
                             record->count,
                             record->waker ? resolve_path(&merge->resolver, record->waker) : NULL,
                             is_known ? waker->tid : 0,
                             is_known ? waker->name : NULL,
                             activity_in(merge, record->waker_time)};
    if (part.activity.path)
        list_add(&call->parts, POOL_COPY(part));
}

static const char *data_text(const struct pp_slow_event *event) {
    size_t size = event->kind == PP_EVENT_VALUES ? sizeof *event->data : 1;
    size_t stored = MIN(event->count, sizeof event->data / size);
    const char *more = stored < event->count ? "…" : "";
    struct list items = {0};
    if (event->kind == PP_EVENT_TEXT)
        return text_format("\"%s\"%s", text_copy((const char *)event->data, stored), more);
    for (size_t i = 0; i < stored; i++)
        list_add(&items, size == 1 ? text_format("%02x", ((const unsigned char *)event->data)[i])
                                   : text_format("%" PRId64, (int64_t)event->data[i]));
    return text_format("%s%s", text_join(&items, size == 1 ? "" : ", "), more);
}

static void add_event(struct merge *merge, struct slow_call *call, pp_ticks began,
                      const struct pp_slow_event *record) {
    pp_ref name = (pp_ref)(record->label >> 32);
    struct slow_event event = {recording_ns(merge->recording, (int64_t)(record->when - began)),
                               name > PP_NO_NAME
                                   ? resolve_string(&merge->resolver, name)
                                   : text_format("code %" PRIu32, (uint32_t)record->label),
                               data_text(record)};
    list_add(&call->events, POOL_COPY(event));
}

static void merge_call(struct merge *merge, const struct pp_slow_call *live) {
    const struct recording *recording = merge->recording;
    pp_ticks ended = __atomic_load_n(&live->ended, __ATOMIC_ACQUIRE);
    struct pp_slow_call record = *live;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    struct slow_subject *subject = subject_at(merge, record.subject);
    const char *thread_name = text_copy(record.thread_name, sizeof record.thread_name);
    if (!subject || ended <= record.began || live->ended != ended ||
        !selects_thread(&merge->model->selection, thread_name, record.tid))
        return;
    struct slow_call call = {
        merge->process,
        thread_name,
        record.tid,
        recording_moment_ns(recording, record.began),
        recording_ns(recording, (int64_t)(ended - record.began)),
        .forgotten_ns = recording_ns(recording, (int64_t)(record.known_since - record.began)),
        .unlisted_ns = (int64_t)record.unlisted_ns,
        .minor_faults = record.minor_faults,
        .major_faults = record.major_faults,
        .event_count = record.event_count};
    for (size_t i = 0; i < MIN(record.part_count, PP_SLOW_PARTS); i++)
        add_part(merge, &call, &record.parts[i]);
    for (size_t i = 0; i < MIN(record.event_count, PP_SLOW_EVENTS); i++)
        add_event(merge, &call, record.began, &record.events[i]);
    list_add(&subject->calls, POOL_COPY(call));
}

/* The slowest call of all may be one that has not returned. */
static void merge_unfinished_calls(struct merge *merge, const struct thread_entry *entry) {
    const struct recording *recording = merge->recording;
    const struct thread *thread = entry->thread;
    struct recorded_calls calls = recording_calls(recording, entry->first_reading.calls);
    for (size_t i = 0; i < calls.count && calls.entered && !thread->is_finished; i++) {
        if (!calls.entered[i] || calls.entered[i] > recording->end)
            continue;
        const struct function *function =
            resolve_function(&merge->resolver, calls.functions[i])->function;
        struct slow_subject wanted = {function, .name = function->name};
        struct slow_subject *subject = MAP_FIND(&merge->model->slow_subjects, &wanted, times);
        struct slow_call call = {
            merge->process,
            thread->name,
            thread->tid,
            recording_moment_ns(recording, calls.entered[i]),
            recording_ns(recording, (int64_t)(recording->end - calls.entered[i])),
            .is_unfinished = true};
        const struct wait *wait = thread->wait;
        if (subject && wait && wait->path) {
            struct slow_part part = {{wait->path, wait->detail, wait->cause},
                                     MIN(call.ns, MAX(0, wait_age_ns(thread))),
                                     .count = 1};
            list_add(&call.parts, POOL_COPY(part));
        }
        if (subject && call.ns >= subject->over_ns)
            list_add(&subject->calls, POOL_COPY(call));
    }
}

void merge_slow_calls(struct merge *merge) {
    const struct recording *recording = merge->recording;
    LIST_EACH (const struct pp_slow_subject, record, &recording->records[PP_SLOW_SUBJECT]) {
        struct slow_subject *subject = subject_at(merge, recording_ref(recording, record));
        subject->over_ns = MAX(subject->over_ns, (int64_t)record->over_ns);
        subject->abandoned += (int64_t)record->abandoned;
        subject->may_be_cut_short |= record->may_be_cut_short;
    }
    LIST_EACH (const struct pp_slow_times, times, &recording->records[PP_SLOW_TIMES]) {
        struct slow_subject *subject = subject_at(merge, times->subject);
        if (!subject)
            continue;
        merge_buckets(merge, &subject->times, times->buckets, times->longest);
        subject->total_ns += recording_ns(recording, (int64_t)times->total);
    }
    LIST_EACH (const struct pp_slow_call, call, &recording->records[PP_SLOW_CALL])
        merge_call(merge, call);
    if (recording->header.counting & PP_WORD_SLOW)
        LIST_EACH (const struct thread_entry, entry, &merge->threads.entries)
            merge_unfinished_calls(merge, entry);
}
