/* The program's own counters and stopwatches. */
#include "api/calls.h"
#include "api/names.h"
#include "base/clock.h"
#include "code/wrappers.h"
#include "paths/capture.h"
#include "paths/tally.h"

/* One record for each name, clock and thread, so that threads share nothing. */
static PP_PER_RECORDING struct pp_map stopwatches;
static struct pp_clock_pair first_reading;

static bool is_counting(const char *name) {
    return name && (pp.counting & PP_WORD_USER) && pp_thread_records();
}

void pp_api_count(const char *name, uint32_t code, int64_t amount) {
    if (!is_counting(name))
        return;
    pp_ref string = pp_name(name, code);
    struct pp_tally *tally = string ? pp_tally_at(pp_node_of(&PP_CALLER), string) : NULL;
    if (tally)
        pp_charge(tally, amount);
    else
        pp_lose(PP_LOSS_USER, 1);
}

void pp_calibrate_stopwatches(void) {
    if (pp.uses_monotonic_clock && !first_reading.ns)
        first_reading = (struct pp_clock_pair){pp_read_counter(), pp_monotonic_ns()};
}

/* Readers take ticks to be the recording's, which need not be the processor's. */
static pp_ticks in_recording_ticks(uint64_t lap) {
    enum { RATE_BITS = 24 };
    if (!pp.uses_monotonic_clock)
        return lap;
    uint64_t ticks = pp_read_counter() - first_reading.ticks;
    uint64_t ns = pp_monotonic_ns() - first_reading.ns;
    for (; ns >> (64 - RATE_BITS); ns /= 2)
        ticks /= 2;
    return ticks ? (uint64_t)((unsigned __int128)lap * ((ns << RATE_BITS) / ticks) >> RATE_BITS)
                 : 0;
}

static struct pp_stopwatch *stopwatch_for(pp_ref name, uint32_t clock) {
    uint64_t key = pp_key(clock, name, pp_ref_of(pp_local.thread));
    struct pp_stopwatch *known = pp_map_get(&stopwatches, key);
    if (known || !name)
        return known;
    struct pp_stopwatch first = {.record.type = PP_STOPWATCH, .name = name, .clock = clock};
    return pp_add_record(&stopwatches, key, &first.record, sizeof first, sizeof first);
}

void pp_api_lap(const char *name, uint32_t clock, uint64_t lap) {
    if (!is_counting(name))
        return;
    struct pp_stopwatch *stopwatch = stopwatch_for(pp_name(name, false), clock);
    if (!stopwatch) {
        pp_lose(PP_LOSS_USER, 1);
        return;
    }
    lap = clock == PROFPLUG_TICKS ? in_recording_ticks(lap) : lap;
    pp_own_add(&stopwatch->laps, 1);
    pp_own_add(&stopwatch->total, lap);
    if (lap > stopwatch->longest)
        stopwatch->longest = lap;
}
