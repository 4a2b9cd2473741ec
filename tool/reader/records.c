#include "reader/decoder.h"

#include "base/pool.h"

void add_location(const struct recording *recording, struct recorded_site *site,
                  struct recorded_location location) {
    struct recorded_location *kept = pool_alloc(recording->pool, sizeof *kept);
    *kept = location;
    list_add(&site->locations, kept);
}

bool recording_site(const struct recording *recording, pp_ref ref, struct recorded_site *site) {
    const void *record = recording_get(recording, ref, PP_SITE);
    *site = (struct recorded_site){.locations.pool = recording->pool};
    if (record)
        recording->decoder->site(recording, record, site);
    return record;
}

bool recording_object(const struct recording *recording, pp_ref ref,
                      struct recorded_object *object) {
    const void *record = recording_get(recording, ref, PP_OBJECT);
    *object = (struct recorded_object){0};
    if (record)
        recording->decoder->object(recording, record, object);
    return record;
}

bool recording_lock_class(const struct recording *recording, pp_ref ref,
                          struct recorded_lock_class *lock_class) {
    const void *record = recording_get(recording, ref, PP_LOCK_CLASS);
    *lock_class = (struct recorded_lock_class){0};
    if (record)
        recording->decoder->lock_class(recording, record, lock_class);
    return record;
}

struct recorded_thread recording_thread(const struct recording *recording, const void *record) {
    struct recorded_thread thread = {0};
    recording->decoder->thread(record, &thread);
    return thread;
}

struct recorded_calls recording_calls(const struct recording *recording, pp_ref calls) {
    const void *record = recording_get(recording, calls, PP_STACK);
    struct recorded_calls result = {0};
    if (record)
        recording->decoder->calls(recording, record, &result);
    return result;
}

struct recorded_stack recording_stack(const struct recording *recording,
                                      const struct pp_descriptor *descriptor) {
    struct recorded_stack stack = {.node = descriptor->opened};
    if (descriptor->stack)
        recording->decoder->stack(recording, descriptor->stack, &stack);
    return stack;
}

struct list recording_counters(const struct recording *recording) {
    struct list counters = {.pool = recording->pool};
    recording->decoder->counters(recording, &counters);
    return counters;
}
