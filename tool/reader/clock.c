#include "reader/clock.h"

#include "base/units.h"

#include <sys/param.h>
#include <time.h>

/* Reads the same clocks as a process on this machine does. */
static bool read_clocks(enum pp_clock clock, struct pp_clock_pair *now) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    now->ticks = now->ns = (uint64_t)(time.tv_sec * NS_PER_SECOND + time.tv_nsec);
#if defined(__x86_64__)
    if (clock == PP_CLOCK_TSC) {
        now->ticks = __builtin_ia32_rdtsc();
        return true;
    }
#elif defined(__aarch64__)
    if (clock == PP_CLOCK_ARM_COUNTER) {
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(now->ticks));
        return true;
    }
#endif
    return clock == PP_CLOCK_MONOTONIC;
}

static pp_ticks last_sign_of_life(const struct recording *recording, pp_ticks last) {
    LIST_EACH (const struct pp_descriptor, descriptor, &recording->records[PP_DESCRIPTOR])
        last = MAX(last, descriptor->opened_at);
    LIST_EACH (const void, record, &recording->records[PP_THREAD]) {
        struct recorded_thread thread = recording_thread(recording, record);
        last = MAX(last, MAX(thread.started, thread.ended));
        last = MAX(last, MAX(thread.waiting_since, MAX(thread.timed_until, thread.last_seen)));
    }
    LIST_EACH (const struct pp_problem, problem, &recording->records[PP_PROBLEM])
        last = MAX(last, problem->when);
    LIST_EACH (const struct pp_held_locks, held, &recording->records[PP_HELD_LOCKS])
        for (size_t i = RECORD_ITEMS(held, entries, held->capacity); i--;)
            last = MAX(last, held->entries[i].since);
    return last;
}

void clock_calibrate(struct recording *recording) {
    const struct pp_header *header = &recording->header;
    struct pp_clock_pair start = header->start, latest = header->latest[header->latest_pair & 1];
    struct pp_clock_pair now;
    if (recording->live_pid && read_clocks(header->clock, &now))
        latest = now;

    recording->ns_per_tick = 1;
    recording->is_calibrated = header->clock == PP_CLOCK_MONOTONIC;
    if (!recording->is_calibrated && latest.ticks > start.ticks && latest.ns > start.ns) {
        recording->ns_per_tick =
            (double)(latest.ns - start.ns) / (double)(latest.ticks - start.ticks);
        recording->is_calibrated = true;
    }
    recording->end = last_sign_of_life(
        recording, MAX(start.ticks, header->ended ? header->ended : latest.ticks));
}

int64_t recording_ns(const struct recording *recording, int64_t ticks) {
    return whole_number((double)ticks * recording->ns_per_tick);
}

int64_t recording_moment_ns(const struct recording *recording, pp_ticks moment) {
    return recording_ns(recording, (int64_t)(moment - recording->header.start.ticks));
}
