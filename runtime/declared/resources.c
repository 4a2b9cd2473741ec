#include "declared/resources.h"

#include "base/recording.h"

static PP_PER_RECORDING struct pp_map resources;

static pp_ref intern_joined(const char *first, const char *second) {
    char buffer[80];
    struct pp_text text = pp_text_in(buffer, sizeof buffer);
    pp_append_all(&text, first, second);
    return pp_intern(buffer);
}

static void describe_counter(pp_ref resource, const char *name, enum pp_counter_kind kind) {
    bool is_level = kind == PP_COUNTER_LEVEL;
    struct pp_counter draft = {.name = intern_joined(name, is_level ? "_LIVE" : "_USED"),
                               .description =
                                   intern_joined(name, is_level ? " still held" : " acquired"),
                               .word = pp_intern("track"),
                               .resource = resource,
                               .unit = PP_UNIT_COUNT,
                               .kind = kind};
    struct pp_counter *counter = pp_begin_record(sizeof *counter);
    if (counter) {
        draft.record = counter->record;
        *counter = draft;
        pp_finish(counter, PP_COUNTER);
    }
}

__attribute__((noinline)) static struct pp_declared_resource *
add_resource(uint64_t key, const char *name, bool is_pointer) {
    pp_enter_critical();
    struct pp_declared_resource *resource = pp_map_get(&resources, key);
    struct pp_declared_resource draft = {
        .record.type = PP_DECLARED_RESOURCE, .name = pp_intern(name), .is_pointer = is_pointer};
    if (!resource && draft.name &&
        (resource = pp_add_record(&resources, key, &draft.record, sizeof draft, sizeof draft))) {
        describe_counter(pp_ref_to(resource), name, PP_COUNTER_SUM);
        describe_counter(pp_ref_to(resource), name, PP_COUNTER_LEVEL);
    }
    pp_leave_critical();
    return resource;
}

struct pp_declared_resource *pp_resource_named(const char *name, bool is_pointer) {
    uint64_t key = pp_hash_text(0, name) | 1;
    struct pp_declared_resource *resource = pp_map_get(&resources, key);
    return resource || pp_recording_is_full() ? resource : add_resource(key, name, is_pointer);
}

void pp_append_resources(struct pp_text *line) {
    pp_enter_critical();
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(&resources, entry));) {
        const struct pp_declared_resource *resource = entry->value;
        const char *name = pp_text_at(resource->name);
        pp_append_all(line, "  ", name, "_USED ");
        pp_append_number(line, resource->acquired);
        pp_append_all(line, "  ", name, "_LIVE ");
        pp_append_number(line, (uint64_t)resource->live.value);
        pp_append(line, " (peak ");
        pp_append_number(line, (uint64_t)resource->live.peak);
        pp_append(line, ")");
    }
    pp_leave_critical();
}
