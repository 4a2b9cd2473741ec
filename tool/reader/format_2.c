/* Format 2, in which the path of an event is a chain of sites. The runtime writes this version, so
   the structs are those of profplug/format/. layouts.c checks that they do not change. */
#include "reader/decoder.h"

#include "base/pool.h"

#include <sys/param.h>

static struct recorded_location location_of(const struct recording *recording,
                                            struct pp_location location) {
    return (struct recorded_location){recording_string(recording, location.function),
                                      recording_string(recording, location.file), location.line,
                                      location.flags & PP_IN_SYSTEM_HEADER};
}

static enum site_kind kind_of(const struct pp_site *site) {
    if (site->flags & PP_SITE_GAP)
        return SITE_GAP;
    if (site->flags & PP_SITE_SIGNAL)
        return SITE_SIGNAL;
    if (site->flags & PP_SITE_RUNTIME)
        return SITE_RUNTIME;
    if (site->definition.function)
        return SITE_DESCRIBED;
    return site->object ? SITE_FOREIGN : SITE_GENERATED;
}

static void decode_site(const struct recording *recording, const void *bytes,
                        struct recorded_site *site) {
    const struct pp_site *record = bytes;
    site->kind = kind_of(record);
    site->is_restored = record->flags & PP_SITE_RESTORED;
    site->is_part = record->flags & PP_SITE_IS_PART;
    site->object = record->object;
    site->offset = record->offset;
    site->definition = location_of(recording, record->definition);
    size_t count = RECORD_ITEMS(record, locations, record->location_count);
    for (size_t i = 0; i < count; i++)
        add_location(recording, site, location_of(recording, record->locations[i]));
}

static void decode_object(const struct recording *recording, const void *bytes,
                          struct recorded_object *object) {
    const struct pp_object *record = bytes;
    *object = (struct recorded_object){
        .path = recording_string(recording, record->path),
        .is_program = record->flags & PP_OBJECT_IS_PROGRAM,
        .is_vdso = record->flags & PP_OBJECT_IS_VDSO,
        .file_size = record->file_size,
        .modified_ns = record->modified_ns,
        .build_id = record->build_id,
        .build_id_size = MIN(record->build_id_size, sizeof record->build_id),
    };
}

static void decode_lock_class(const struct recording *recording, const void *bytes,
                              struct recorded_lock_class *lock_class) {
    const struct pp_lock_class *record = bytes;
    *lock_class = (struct recorded_lock_class){
        .name = recording_string(recording, record->name),
        .file = recording_string(recording, record->file),
        .line = record->line,
        .kind = record->kind,
        .is_static = record->is_static,
        .object = record->object,
        .offset = record->offset,
        .first_use = record->first_use,
        .folded_count = record->folded_count,
        .folded = record->folded,
    };
}

static void decode_thread(const void *bytes, struct recorded_thread *thread) {
    const struct pp_thread *record = bytes;
    *thread = (struct recorded_thread){
        .tid = record->tid,
        .is_live = record->state == PP_THREAD_LIVE,
        .thread_count = record->thread_count,
        .events_dropped = record->events_dropped,
        .started = record->started,
        .ended = record->ended,
        .dropping_since = record->dropping_since,
        .timed_until = record->timed_until,
        .calls = record->stack,
        .held_locks = record->held_locks,
        .awaited = record->awaited,
        .awaited_use = record->awaited_use,
        .wait = record->wait,
        .tid_before_fork = record->tid_before_fork,
        .shows_every_wait = true,
        .thread_pointer = record->thread_pointer,
        .run_queue_ns = record->run_queue_ns,
        .creator = record->creator,
        .awaited_holder = record->awaited_holder,
        .start = record->start,
        .last_node = record->last_node,
        .last_seen = record->last_seen,
    };
    memcpy(thread->name, record->name, sizeof record->name);
    memcpy(thread->initializing, record->initializing, sizeof record->initializing);
}

static bool is_part_of_caller(struct pp_frame frame, struct pp_frame caller) {
    return frame.node == caller.node && !(frame.function & ~(uint32_t)PP_FRAME_FUNCTION);
}

static void decode_calls(const struct recording *recording, const void *bytes,
                         struct recorded_calls *calls) {
    const struct pp_stack *record = bytes;
    size_t claimed = (size_t)record->depth + 1; /* frames[0] stands for no call */
    size_t stored = RECORD_ITEMS(record, frames, claimed);
    calls->functions = pool_alloc(recording->pool, stored * sizeof *calls->functions);
    calls->entered = pool_alloc(recording->pool, stored * sizeof *calls->entered);
    for (size_t i = 1; i < stored; i++) {
        struct pp_frame frame = record->frames[i];
        calls->entered[calls->count] = frame.function & PP_FRAME_MEASURED ? frame.entered : 0;
        if (!is_part_of_caller(frame, record->frames[i - 1]))
            calls->functions[calls->count++] = frame.function & PP_FRAME_FUNCTION;
        calls->timed_node = frame.timed_node;
    }
    calls->missing = (int64_t)(claimed - stored);
}

static void decode_stack(const struct recording *recording, pp_ref ref,
                         struct recorded_stack *stack) {
    const struct pp_site_list *list = recording_get(recording, ref, PP_SITE_LIST);
    if (!list)
        return;
    stack->sites = list->sites;
    stack->site_count = RECORD_ITEMS(list, sites, list->count);
}

static void list_counters(const struct recording *recording, struct list *counters) {
    LIST_EACH (const struct pp_counter, record, &recording->records[PP_COUNTER]) {
        struct recorded_counter *counter = pool_alloc(recording->pool, sizeof *counter);
        *counter = (struct recorded_counter){
            .name = recording_string(recording, record->name),
            .description = recording_string(recording, record->description),
            .word = recording_string(recording, record->word),
            .resource = record->resource,
            .unit = record->unit,
            .kind = record->kind,
            .is_estimate = record->is_estimate,
        };
        list_add(counters, counter);
    }
}

const struct decoder format_2_decoder = {
    .least_size = {[PP_SITE] = sizeof(struct pp_site),
                   [PP_LOCK_CLASS] = sizeof(struct pp_lock_class),
                   [PP_THREAD] = sizeof(struct pp_thread),
                   [PP_STACK] = sizeof(struct pp_stack),
                   [PP_OBJECT] = sizeof(struct pp_object),
                   [PP_SITE_LIST] = sizeof(struct pp_site_list),
                   [PP_COUNTER] = sizeof(struct pp_counter),
                   [PP_SIGHTING] = sizeof(struct pp_sighting),
                   [PP_NAMES] = sizeof(struct pp_names),
                   [PP_WALL_TIME] = sizeof(struct pp_wall_time),
                   [PP_SLOW_SUBJECT] = sizeof(struct pp_slow_subject),
                   [PP_SLOW_TIMES] = sizeof(struct pp_slow_times),
                   [PP_MEMORY] = sizeof(struct pp_memory),
                   [PP_MAPPING] = sizeof(struct pp_mapping),
                   [PP_HEAP_HISTORY] = sizeof(struct pp_heap_history),
                   [PP_HEAP_BATCH] = sizeof(struct pp_heap_batch),
                   [PP_SLOW_CALL] = sizeof(struct pp_slow_call),
                   [PP_DECLARED_RESOURCE] = sizeof(struct pp_declared_resource),
                   [PP_HANDLE] = sizeof(struct pp_handle)},
    .site = decode_site,
    .object = decode_object,
    .lock_class = decode_lock_class,
    .thread = decode_thread,
    .calls = decode_calls,
    .stack = decode_stack,
    .counters = list_counters,
};
