/* Open descriptors, where the others were closed, and their number over time. */
#include "model/merge.h"

#include "base/pool.h"
#include "base/text.h"
#include "reader/kernel_descriptors.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A copy of a descriptor's record, made before /proc was read. */
struct reading {
    int64_t number;
    const struct pp_descriptor *record;
    struct pp_descriptor copy;
    bool explains_number; /* the record accounts for the kernel's descriptor */
};

static bool is_believed_open(enum pp_descriptor_state state) {
    return state == PP_FD_OPEN || state == PP_FD_INHERITED || state == PP_FD_UNSEEN ||
           state == PP_FD_UNCOUNTED;
}

static bool differs(const struct reading *reading, const struct pp_descriptor *now) {
    return now->state != reading->copy.state || now->opened_at != reading->copy.opened_at;
}

static struct descriptor *add_descriptor(struct merge *merge, const struct pp_descriptor *record) {
    struct resolver *resolver = &merge->resolver;
    struct descriptor *descriptor = NEW(struct descriptor);
    *descriptor = (struct descriptor){
        .process = merge->process,
        .number = record->number,
        .tid = record->tid,
        .state = record->state,
        .kind = record->kind < PP_DESCRIPTOR_KINDS ? record->kind : PP_KIND_OTHER,
        .target = record->target_is_long ? resolve_string(resolver, record->long_target)
                                         : text_copy(record->target, sizeof record->target),
        .has_path = record->opened,
        .opened = resolve_path(resolver, record->opened),
        .stack = resolve_stack(resolver, recording_stack(merge->recording, record)),
        .opened_ns = MAX(0, recording_moment_ns(merge->recording, record->opened_at)),
    };
    list_add(&merge->model->descriptors, descriptor);
    return descriptor;
}

/* The kernel knows a socket's present addresses, and the whole of a relative path. */
static void improve_target(struct descriptor *descriptor, const struct kernel_descriptor *actual) {
    bool has_addresses = actual->target != actual->link;
    if (has_addresses || !*descriptor->target ||
        (actual->kind == PP_KIND_FILE && *descriptor->target != '/'))
        descriptor->target = actual->target;
    if (descriptor->kind == PP_KIND_OTHER || descriptor->kind == PP_KIND_SOCKET)
        descriptor->kind = actual->kind;
    descriptor->socket_state = actual->socket_state;
}

/* `actual` is what /proc lists for a running process, or NULL. */
static void merge_descriptor(struct merge *merge, struct reading *reading,
                             const struct map *actual) {
    struct pp_descriptor record = reading->copy;
    const struct kernel_descriptor *found = NULL;
    /* If the record has changed since it was copied, /proc may have shown a different descriptor
       with this number. */
    if (actual && is_believed_open(record.state) && !differs(reading, reading->record)) {
        found = map_find(actual, &reading->number, sizeof reading->number);
        if (found && !link_suits_kind(found->link, record.kind))
            found = NULL;
        if (!found)
            record.state = record.state == PP_FD_OPEN ? PP_FD_CLOSED_UNSEEN : PP_FD_UNUSED;
    }
    reading->explains_number = is_believed_open(record.state);
    if ((!is_believed_open(record.state) && record.state != PP_FD_CLOSED_UNSEEN) ||
        !merge_selects_node(merge, record.opened))
        return;
    struct descriptor *descriptor = add_descriptor(merge, &record);
    if (found)
        improve_target(descriptor, found);
    if (record.state == PP_FD_OPEN)
        merge_charge(merge, record.opened, COUNTER_FD_LIVE, (struct amount){1, 1, 0});
}

static bool is_explained(const struct map *readings, const struct kernel_descriptor *found) {
    const struct reading *reading = map_find(readings, &found->number, sizeof found->number);
    return reading && reading->explains_number;
}

/* The kernel opens a descriptor a moment before the runtime records it, and closes it a moment
   after the close is recorded. So a descriptor that seems unrecorded may only be in that state.
   This waits, reads the recording again, and marks the numbers whose records have changed. */
static bool explain_by_later_reading(const struct recording *recording, struct map *readings) {
    enum { SETTLING_MICROSECONDS = 50000 };
    struct recording later;
    usleep(SETTLING_MICROSECONDS);
    if (recording_open(&later, &(struct recording_file){.path = recording->file}))
        return false;
    LIST_EACH (const struct pp_descriptor, record, &later.records[PP_DESCRIPTOR]) {
        struct reading unused = {.number = record->number};
        struct reading *reading = MAP_INTERN(readings, &unused, record);
        reading->explains_number |= differs(reading, record);
    }
    recording_close(&later);
    return true;
}

static pp_ref sighted_at(const struct recording *recording, int64_t number) {
    LIST_EACH (const struct pp_sighting, sighting, &recording->records[PP_SIGHTING])
        if (sighting->number == number &&
            sighting->inode == kernel_descriptor_inode(recording->live_pid, number))
            return sighting->node;
    return 0;
}

static void add_unseen(struct merge *merge, struct map *readings, const struct map *actual) {
    struct list suspects = {0};
    LIST_EACH (const struct kernel_descriptor, found, &actual->entries)
        if (!is_explained(readings, found))
            list_add(&suspects, found);
    if (!suspects.count || !explain_by_later_reading(merge->recording, readings))
        return;
    LIST_EACH (const struct kernel_descriptor, found, &suspects) {
        const char *link = kernel_descriptor_link(merge->recording->live_pid, found->number);
        if (is_explained(readings, found) || !link || strcmp(link, found->link) != 0)
            continue;
        struct pp_descriptor record = {.number = (int32_t)found->number,
                                       .state = PP_FD_UNSEEN,
                                       .opened = sighted_at(merge->recording, found->number)};
        improve_target(add_descriptor(merge, &record), found);
    }
}

static int by_number(const void *a, const void *b) {
    return LARGER_FIRST(((const struct reading *)b)->number, ((const struct reading *)a)->number);
}

static void merge_open_descriptors(struct merge *merge) {
    const struct recording *recording = merge->recording;
    struct map readings = {.entries.pool = recording->pool}, actual = readings;
    LIST_EACH (const struct pp_descriptor, record, &recording->records[PP_DESCRIPTOR]) {
        struct reading reading = {record->number, record, *record, false};
        MAP_INTERN(&readings, &reading, record);
    }
    list_sort(&readings.entries, by_number);
    bool has_asked = recording->live_pid && kernel_descriptors_read(recording->live_pid, &actual);
    LIST_EACH (struct reading, reading, &readings.entries)
        merge_descriptor(merge, reading, has_asked ? &actual : NULL);
    if (has_asked && !merge->model->selection.thread)
        add_unseen(merge, &readings, &actual);
    merge->process->descriptors_checked |= has_asked;
}

void merge_closing(struct merge *merge, struct map *closings, const struct pp_closing *record) {
    if (!record->count || !merge_selects_node(merge, record->opened))
        return;
    struct closing wanted = {resolve_path(&merge->resolver, record->opened),
                             .closed = resolve_path(&merge->resolver, record->closed)};
    struct closing *closing = MAP_INTERN(closings, &wanted, count);
    closing->count += (int64_t)record->count;
}

static struct exhaustion *read_exhaustion(struct merge *merge, const struct pp_exhaustion *record) {
    struct exhaustion *exhaustion = NEW(struct exhaustion);
    *exhaustion = (struct exhaustion){
        .path = resolve_path(&merge->resolver, record->node),
        .error = record->error,
        .when_ns = recording_moment_ns(merge->recording, record->when),
        .failures = (int64_t)record->failures,
        .limit = (int64_t)record->limit,
    };
    size_t count = RECORD_ITEMS(record, holders, record->holder_count);
    for (size_t i = 0; i < count; i++) {
        struct descriptor_holder *holder = NEW(struct descriptor_holder);
        holder->path = resolve_path(&merge->resolver, record->holders[i].node);
        holder->count = record->holders[i].count;
        list_add(&exhaustion->holders, holder);
    }
    return exhaustion;
}

static struct history read_history(const struct merge *merge, const struct pp_history *record) {
    double slot_ns = ldexp(merge->recording->ns_per_tick, (int)(record->shift % 64));
    struct history history = {.slot_ns = MAX(1, whole_number(slot_ns))};
    history.slot_count =
        (size_t)MIN(merge->process->duration_ns / history.slot_ns + 1, PP_HISTORY_SLOTS);
    history.slots = NEW_ARRAY(struct pp_history_slot, history.slot_count);
    uint32_t level = 0;
    for (size_t i = 0; i < history.slot_count; i++) {
        struct pp_history_slot slot = record->slots[i];
        history.slots[i].highest = slot.highest ? MAX(level, slot.highest - 1) : level;
        history.slots[i].last = level = slot.last ? slot.last - 1 : level;
    }
    return history;
}

void merge_descriptors(struct merge *merge) {
    const struct list *records = merge->recording->records;
    if (merge->process->words & PP_WORD_FD_LIVE)
        merge_open_descriptors(merge);
    LIST_EACH (const struct pp_closing, closing, &records[PP_CLOSING])
        if (!closing->resource)
            merge_closing(merge, &merge->model->closings, closing);
    LIST_EACH (const struct pp_exhaustion, exhaustion, &records[PP_EXHAUSTION])
        if (exhaustion->failures)
            merge->process->exhaustion = read_exhaustion(merge, exhaustion);
    if (records[PP_HISTORY].count)
        merge->process->history = read_history(merge, records[PP_HISTORY].items[0]);
}
