#include "slow/inside.h"

#include "base/text.h"

/* The longest wait of each part so far. The critical section guards it. */
static pp_ticks longest_waits[PP_SLOW_PARTS];

static uint64_t weight_of(const struct pp_slow_part *part) {
    return part->ns ? part->ns : part->count * pp.header->sample_ns;
}

/* Finds or adds the part for TIME. If all are in use, the smallest is replaced, unless the new one
   would be smaller still. */
static struct pp_slow_part *part_for(struct pp_slow_call *call, pp_ref time, uint64_t ns) {
    struct pp_slow_part *lightest = call->parts;
    struct pp_slow_part *part = call->parts;
    for (; part < call->parts + call->part_count; part++) {
        if (part->time == time)
            return part;
        lightest = weight_of(part) < weight_of(lightest) ? part : lightest;
    }
    if (call->part_count < PP_SLOW_PARTS) {
        call->part_count++;
    } else if (weight_of(lightest) < (ns ? ns : pp.header->sample_ns)) {
        call->unlisted_ns += lightest->ns;
        part = lightest;
    } else {
        call->unlisted_ns += ns;
        return NULL;
    }
    *part = (struct pp_slow_part){.time = time};
    longest_waits[part - call->parts] = 0;
    return part;
}

static void add_stretch(struct pp_slow_call *call, const struct pp_stretch *stretch,
                        pp_ticks ended) {
    if (!stretch->time) {
        call->minor_faults += stretch->minor_faults;
        call->major_faults += stretch->major_faults;
        return;
    }
    bool is_sample = ((const struct pp_wall_time *)pp_at(stretch->time))->cause == PP_CAUSE_RUNNING;
    pp_ticks ticks = pp_overlap(stretch, call->began, ended);
    struct pp_slow_part *part =
        is_sample || ticks ? part_for(call, stretch->time, pp_ticks_to_ns(ticks)) : NULL;
    if (!part)
        return;
    part->count++;
    part->ns += pp_ticks_to_ns(ticks);
    if (ticks > longest_waits[part - call->parts]) {
        longest_waits[part - call->parts] = ticks;
        part->waker = stretch->waker;
        part->waker_time = stretch->waker_time;
    }
}

static void add_stretches(struct pp_slow_call *call, const struct pp_journal *journal,
                          pp_ticks ended) {
    struct pp_stretch stretch = {0};
    uint32_t age = 0;
    for (; age < PP_JOURNAL_LENGTH; age++) {
        stretch = pp_past_stretch(journal, journal->count, age);
        if (stretch.to <= call->began)
            return;
        if (stretch.from <= ended)
            add_stretch(call, &stretch, ended);
    }
    call->known_since = stretch.from > call->began ? stretch.from : call->began;
}

/* If the call has more events than fit, this keeps the first and the last few. They tend to show
   what it was asked, and how it ended. */
static void add_events(struct pp_slow_call *call, const struct pp_slow_thread *own) {
    uint32_t count = 0, end = own->event_count;
    while (count < PP_RECENT_EVENTS &&
           own->events[(end - 1 - count) % PP_RECENT_EVENTS].when >= call->began)
        count++;
    uint32_t kept = count < PP_SLOW_EVENTS ? count : PP_SLOW_EVENTS;
    for (uint32_t i = 0; i < kept; i++) {
        uint32_t number = end + i - (i < PP_SLOW_EVENTS / 2 ? count : kept);
        pp_copy(&call->events[i], &own->events[number % PP_RECENT_EVENTS], sizeof *call->events);
    }
    call->event_count = count;
}

void pp_describe_inside(struct pp_slow_call *call, pp_ticks began, pp_ticks ended) {
    const struct pp_seat *seat = pp_local.seat;
    call->tid = pp_local.tid;
    pp_copy(call->thread_name, seat->thread->name, sizeof call->thread_name);
    call->began = began;
    call->known_since = seat->ledger ? began : ended;
    call->unlisted_ns = 0;
    call->minor_faults = call->major_faults = call->part_count = call->event_count = 0;
    if (seat->ledger)
        add_stretches(call, &seat->ledger->journal, ended);
    if (seat->slow)
        add_events(call, seat->slow);
}
