#include "slow/slow.h"

#include "base/glob.h"
#include "base/options.h"
#include "base/own_thread.h"
#include "base/text.h"
#include "code/modules.h"
#include "slow/inside.h"

/* The private side of a pp_slow_subject. */
struct subject {
    struct pp_slow_subject *record;
    uint32_t kept_count;
    pp_ref kept[PP_MOST_SLOW_CALLS];
};

static PP_PER_RECORDING struct pp_map subjects;
static PP_PER_RECORDING bool wants_dump;
static char dump_reason[160];

struct pp_slow_subject *pp_slow_subject_for(uint32_t function, pp_ref region) {
    uint64_t key = pp_key(PP_INDEX_SLOW, function, region);
    pp_enter_critical();
    struct subject *subject = pp_map_get(&subjects, key);
    struct pp_slow_subject *record = subject ? subject->record : NULL;
    if (!subject && pp_map_reserve(&subjects) && (subject = pp_allocate(sizeof *subject)) &&
        (record = pp_begin_record(sizeof *record))) {
        record->function = function;
        record->region = region;
        subject->record = pp_finish(record, PP_SLOW_SUBJECT);
        pp_map_put(&subjects, key, subject);
    }
    if (record)
        record->over_ns = pp_options.slow_over_ns;
    pp_leave_critical();
    return record;
}

uint64_t pp_globs_of_slow_regions(void) {
    uint64_t matching = 0;
    pp_enter_critical();
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(&subjects, entry));) {
        pp_ref region = ((const struct subject *)entry->value)->record->region;
        if (region)
            matching |= pp_matching_globs(pp_options.globs[PP_CHOICE_SLOW], pp_text_at(region));
    }
    pp_leave_critical();
    return matching;
}

struct pp_slow_times *pp_slow_times_for(uint32_t function, pp_ref region) {
    struct pp_map *index = &pp_local.seat->tree.index;
    uint64_t key = pp_key(PP_INDEX_SLOW, function, region);
    struct pp_slow_times *times = pp_map_get(index, key);
    if (times || pp_recording_is_full())
        return times;
    struct {
        struct pp_record record;
        pp_ref subject;
    } first = {{.type = PP_SLOW_TIMES}, pp_ref_of(pp_slow_subject_for(function, region))};
    return first.subject ? pp_add_record(index, key, &first.record, sizeof first, sizeof *times)
                         : NULL;
}

/* ---- Keeping the slowest ---- */

static pp_ticks length_of(const struct pp_slow_call *call) {
    return call->ended ? call->ended - call->began : 0;
}

/* The kept call that a slower one would replace. Null while there is room to keep more. */
static struct pp_slow_call *fastest_kept(const struct subject *subject) {
    struct pp_slow_call *fastest = NULL;
    for (uint32_t i = 0; i < subject->kept_count; i++)
        if (!fastest || length_of(pp_at(subject->kept[i])) < length_of(fastest))
            fastest = pp_at(subject->kept[i]);
    return subject->kept_count < pp_options.slow_keep && !pp_recording_is_full() ? NULL : fastest;
}

static pp_ticks least_worth_keeping(const struct subject *subject) {
    const struct pp_slow_call *fastest = fastest_kept(subject);
    pp_ticks over = pp_ns_to_ticks(pp_options.slow_over_ns);
    return fastest && length_of(fastest) >= over ? length_of(fastest) + 1 : over;
}

static struct pp_slow_call *place_for_call(struct subject *subject) {
    struct pp_slow_call *call = fastest_kept(subject);
    if (call || !(call = pp_begin_record(sizeof *call)))
        return call;
    call->subject = pp_ref_to(subject->record);
    subject->kept[subject->kept_count++] = pp_ref_to(pp_finish(call, PP_SLOW_CALL));
    return call;
}

static void ask_for_dump(const struct pp_slow_subject *subject, pp_ticks lasted) {
    if (!pp_options.slow_dumps || wants_dump)
        return;
    const struct pp_code *code = subject->function ? pp_code_of(subject->function) : NULL;
    struct pp_text reason = pp_text_in(dump_reason, sizeof dump_reason);
    pp_append_part(&reason, code ? pp_definition_of(code).name : pp_text_at(subject->region), 100);
    pp_append(&reason, " took ");
    pp_append_number(&reason, pp_ticks_to_ns(lasted) / 1000);
    pp_append(&reason, " us");
    pp_publish(&wants_dump, true);
    pp_wake_own_thread();
}

PP_KEEPS_REGISTERS void pp_keep_if_slowest(struct pp_slow_times *times, pp_ticks began,
                                           pp_ticks now) {
    const struct pp_slow_subject *record = pp_at(times->subject);
    pp_settle_wall(now);
    pp_enter_critical();
    struct subject *subject =
        pp_map_get(&subjects, pp_key(PP_INDEX_SLOW, record->function, record->region));
    struct pp_slow_call *call =
        now > began && now - began >= least_worth_keeping(subject) ? place_for_call(subject) : NULL;
    if (call) {
        pp_publish(&call->ended, 0);
        __atomic_thread_fence(__ATOMIC_RELEASE);
        pp_describe_inside(call, began, now);
        pp_publish(&call->ended, now);
        ask_for_dump(record, now - began);
    }
    times->worth_keeping = least_worth_keeping(subject);
    pp_leave_critical();
}

const char *pp_take_slow_dump_reason(void) {
    static char taken[sizeof dump_reason];
    if (!pp_load(&wants_dump))
        return NULL;
    pp_copy(taken, dump_reason, sizeof taken);
    pp_publish(&wants_dump, false);
    return taken;
}

/* ---- The program's own events and regions ---- */

/* The calling thread's events and regions, which are allocated at first use. */
static struct pp_slow_thread *own_state(void) {
    struct pp_seat *seat = pp_local.seat;
    if (!seat->slow && !pp_recording_is_full()) {
        pp_enter_critical();
        seat->slow = seat->slow ? seat->slow : pp_allocate(sizeof *seat->slow);
        pp_leave_critical();
    }
    return seat->slow;
}

void pp_note_event_for_slow(enum pp_event kind, uint64_t label, const void *data, size_t count) {
    struct pp_slow_thread *own = own_state();
    if (!own)
        return;
    struct pp_slow_event *event =
        &own->events[pp_own_fetch_add(&own->event_count, 1) % PP_RECENT_EVENTS];
    size_t size = count * (kind == PP_EVENT_VALUES ? sizeof(int64_t) : 1);
    event->when = pp_now();
    event->label = label;
    event->kind = kind;
    event->count = count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
    pp_copy(event->data, data, size < sizeof event->data ? size : sizeof event->data);
}

static struct pp_open_region *open_region(struct pp_slow_thread *own, pp_ref name) {
    for (uint32_t i = own->region_count; i--;)
        if (own->regions[i].name == name)
            return &own->regions[i];
    return NULL;
}

/* A region inside another of the same name is part of that one, and is not measured by itself. */
void pp_begin_slow_region(pp_ref name) {
    if (name <= PP_LOST_NAME ||
        !pp_matching_globs(pp_options.globs[PP_CHOICE_SLOW], pp_text_at(name)))
        return;
    struct pp_slow_thread *own = own_state();
    struct pp_open_region *outer = own ? open_region(own, name) : NULL;
    if (outer) {
        outer->inner_count++;
        return;
    }
    bool has_room = own && own->region_count < PP_MOST_OPEN_REGIONS;
    struct pp_slow_times *times = has_room ? pp_slow_times_for(0, name) : NULL;
    if (!times) {
        pp_lose(PP_LOSS_USER, 1);
        return;
    }
    pp_ticks now = pp_now();
    pp_settle_wall_if_due(now);
    own->regions[pp_own_fetch_add(&own->region_count, 1) % PP_MOST_OPEN_REGIONS] =
        (struct pp_open_region){times, name, .began = now};
}

/* Regions need not nest. */
void pp_end_slow_region(pp_ref name) {
    struct pp_slow_thread *own = pp_local.seat->slow;
    struct pp_open_region *found = own ? open_region(own, name) : NULL;
    if (!found)
        return;
    if (found->inner_count) {
        found->inner_count--;
        return;
    }
    struct pp_open_region region = *found;
    uint32_t last = (uint32_t)(found - own->regions);
    for (; last + 1 < own->region_count; last++)
        own->regions[last] = own->regions[last + 1];
    own->region_count = last;
    if (region.times) /* null if a signal handler has come in the middle of its beginning */
        pp_measure_call(region.times, region.began, pp_now());
}
