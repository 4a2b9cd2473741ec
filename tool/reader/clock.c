#include "reader/clock.h"

#include "base/files.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

int64_t clock_read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* The offset that this process's time namespace adds to CLOCK_MONOTONIC. The file starts with
   "monotonic SECONDS NANOSECONDS". */
static int64_t namespace_offset_ns(void) {
    char text[64] = "", *rest;
    file_read_start("/proc/self/timens_offsets", text, sizeof text - 1);
    int64_t seconds = strtoll(text + sizeof "monotonic", &rest, 10);
    return seconds * NS_PER_SECOND + strtoll(rest, NULL, 10);
}

/* Reads the clock that the runtime used. Returns 0 if this kind of processor does not have it. */
static pp_ticks read_ticks(enum pp_clock clock) {
#if defined(__x86_64__)
    if (clock == PP_CLOCK_TSC)
        return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    if (clock == PP_CLOCK_ARM_COUNTER) {
        pp_ticks ticks;
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
        return ticks;
    }
#endif
    return clock == PP_CLOCK_MONOTONIC ? clock_read_ns(CLOCK_MONOTONIC) - namespace_offset_ns() : 0;
}

/* A counter from another host, or from another boot, disagrees with the time of day. */
bool clock_is_shared(const struct recording *recording, struct pp_clock_pair by_day) {
    double day_ns = (double)(int64_t)(by_day.ns - recording->header.start_realtime_ns);
    double clock_ns = (double)recording_moment_ns(recording, by_day.ticks);
    return fabs(day_ns - clock_ns) < NS_PER_SECOND / 10.0 + fabs(day_ns) / 1000;
}

/* The present time in ticks if the process still runs, or else 0. A process that is not visible in
   /proc may be on another host, so its clock is checked first. */
static pp_ticks now_if_running(const struct recording *recording) {
    if (recording->state != PROCESS_RUNNING)
        return 0;
    struct pp_clock_pair now = {read_ticks(recording->header.clock), clock_read_ns(CLOCK_REALTIME)};
    return recording->live_pid || clock_is_shared(recording, now) ? now.ticks : 0;
}

static pp_ticks last_activity(const struct recording *recording, pp_ticks last) {
    LIST_EACH (const struct pp_descriptor, descriptor, &recording->records[PP_DESCRIPTOR])
        last = MAX(last, descriptor->opened_at);
    LIST_EACH (const void, record, &recording->records[PP_THREAD]) {
        struct recorded_thread thread = recording_thread(recording, record);
        last = MAX(last, MAX(thread.started, thread.ended));
        last = MAX(last, MAX(thread.wait.since, MAX(thread.timed_until, thread.last_seen)));
    }
    LIST_EACH (const struct pp_problem, problem, &recording->records[PP_PROBLEM])
        last = MAX(last, problem->when);
    LIST_EACH (const struct pp_held_locks, held, &recording->records[PP_HELD_LOCKS])
        for (size_t i = RECORD_ITEMS(held, entries, held->capacity); i--;)
            last = MAX(last, held->entries[i].since);
    return last;
}

double clock_mean_rate(const struct pp_header *header) {
    struct pp_clock_pair start = header->start, latest = header->latest[header->latest_pair & 1];
    if (header->clock == PP_CLOCK_MONOTONIC)
        return 1;
    return latest.ticks > start.ticks && latest.ns > start.ns
               ? (double)(latest.ns - start.ns) / (double)(latest.ticks - start.ticks)
               : 0;
}

/* The rate comes from the recording alone, so that every reading gives the same times. */
void clock_calibrate(struct recording *recording) {
    const struct pp_header *header = &recording->header;
    double rate = header->ns_per_tick ? ldexp((double)header->ns_per_tick, -PP_RATE_BITS)
                                      : clock_mean_rate(header);
    recording->is_calibrated = rate > 0;
    recording->ns_per_tick = rate > 0 ? rate : 1;
    pp_ticks last = MAX(header->latest[header->latest_pair & 1].ticks, now_if_running(recording));
    recording->end =
        last_activity(recording, MAX(header->start.ticks, header->ended ? header->ended : last));
}

int64_t recording_ns(const struct recording *recording, int64_t ticks) {
    return whole_number((double)ticks * recording->ns_per_tick);
}

int64_t recording_moment_ns(const struct recording *recording, pp_ticks moment) {
    return recording_ns(recording, (int64_t)(moment - recording->header.start.ticks));
}
