#include "base/clock.h"

#include "base/elf_symbols.h"
#include "base/options.h"
#include "base/text.h"

#include <fcntl.h>
#include <time.h>

static int (*vdso_clock)(clockid_t, struct timespec *);
static struct pp_clock_pair first_pair;
static uint64_t ns_per_tick = 1ULL << PP_RATE_BITS; /* with PP_RATE_BITS after the point */
static bool rate_is_fixed;
static uint64_t namespace_offset_ns;
static PP_PER_RECORDING pp_ticks next_refinement;

/* libc's clock_gettime may be intercepted, by code that takes locks or fakes the time. */
PP_ALIGNS_STACK static uint64_t read_ns(clockid_t clock) {
    struct timespec now = {0, 0};
    if (!vdso_clock || vdso_clock(clock, &now) != 0)
        pp_syscall(SYS_clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * PP_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t pp_monotonic_ns(void) {
    return read_ns(CLOCK_MONOTONIC) - namespace_offset_ns;
}

/* The file starts with "monotonic SECONDS NANOSECONDS". Only the seconds may be negative. */
void pp_follow_time_namespace(void) {
    char text[64] = "";
    long fd =
        pp.uses_monotonic_clock
            ? pp_syscall(SYS_openat, AT_FDCWD, "/proc/self/timens_offsets", O_RDONLY | O_CLOEXEC)
            : -1;
    if (fd < 0)
        return;
    pp_syscall(SYS_read, fd, text, sizeof text - 1);
    pp_syscall(SYS_close, fd);
    const char *at = text + sizeof "monotonic";
    uint64_t numbers[2] = {0, 0};
    bool is_negative = false;
    for (size_t i = 0; i < 2; i++) {
        for (; *at == ' ' || *at == '-'; at++)
            is_negative |= *at == '-';
        pp_read_number(&at, &numbers[i]);
    }
    namespace_offset_ns = (is_negative ? -numbers[0] : numbers[0]) * PP_NS_PER_SECOND + numbers[1];
}

uint64_t pp_thread_cpu_ns(int32_t tid, enum pp_cpu_clock clock) {
    struct timespec used = {0, 0};
    pp_syscall(SYS_clock_gettime, pp_thread_clock(tid, clock), &used);
    return (uint64_t)used.tv_sec * PP_NS_PER_SECOND + (uint64_t)used.tv_nsec;
}

uint64_t pp_process_cpu_ns(void) {
    return read_ns(CLOCK_PROCESS_CPUTIME_ID);
}

/* The deadline's clock need not be known. It has passed, so if it is ahead of CLOCK_MONOTONIC it
   must be on CLOCK_REALTIME, whose readings are far larger. */
uint64_t pp_ns_since_deadline(const struct timespec *deadline) {
    uint64_t due_ns = (uint64_t)deadline->tv_sec * PP_NS_PER_SECOND + (uint64_t)deadline->tv_nsec;
    uint64_t now_ns = read_ns(CLOCK_MONOTONIC);
    now_ns = due_ns > now_ns ? read_ns(CLOCK_REALTIME) : now_ns;
    return now_ns > due_ns ? now_ns - due_ns : 0;
}

/* Reads both clocks. Any one try may be interrupted, so this keeps the quickest of a few. */
static struct pp_clock_pair read_pair(void) {
    struct pp_clock_pair best = {0, 0};
    pp_ticks tightest = UINT64_MAX;
    for (int i = 0; i < 5; i++) {
        pp_ticks before = pp_now();
        uint64_t ns = pp_monotonic_ns();
        pp_ticks width = pp_now() - before;
        if (width < tightest) {
            tightest = width;
            best = (struct pp_clock_pair){pp.uses_monotonic_clock ? ns : before + width / 2, ns};
        }
    }
    return best;
}

/* Estimates what a timing probe costs. That is about one reading of the clock, since the processor
   does the probe's other work meanwhile. */
static pp_ticks measure_probe(void) {
    enum { BATCHES = 8, READINGS = 32 };
    pp_ticks cheapest = UINT64_MAX;
    for (int batch = 0; batch < BATCHES; batch++) {
        pp_ticks start = pp_now();
        pp_ticks end = start;
        for (int i = 0; i < READINGS; i++)
            end = pp_now();
        cheapest = end - start < cheapest ? end - start : cheapest;
    }
    return cheapest / READINGS;
}

void pp_start_clock(void) {
    vdso_clock = (int (*)(clockid_t, struct timespec *))pp_find_in_vdso(PP_VDSO_CLOCK);
    pp.uses_monotonic_clock = pp_options.monotonic_clock || !pp_counter_is_steady();
    pp_follow_time_namespace();
    first_pair = read_pair();
    pp.probe_ticks = measure_probe();
}

/* The last rate stays if the counter seems to have gone back. That happens when a thread moves
   between processors whose counters disagree. */
static void measure_rate(struct pp_clock_pair now) {
    pp_ticks ticks = now.ticks - first_pair.ticks;
    uint64_t ns = now.ns - first_pair.ns;
    for (; ns >> (64 - PP_RATE_BITS); ns /= 2)
        ticks /= 2;
    if (ticks && ticks <= ns << PP_RATE_BITS)
        ns_per_tick = (ns << PP_RATE_BITS) / ticks;
    pp.throttle_ticks = ((uint64_t)PP_TINY_FUNCTION_NS << PP_RATE_BITS) / ns_per_tick;
}

void pp_refine_clock(bool even_if_recent) {
    if (!even_if_recent && pp_now() < pp_load(&next_refinement))
        return;
    pp_enter_critical();
    struct pp_header *header = pp.header;
    struct pp_clock_pair now = read_pair();
    header->latest[!header->latest_pair] = now;
    pp_publish(&header->latest_pair, !header->latest_pair);
    pp_publish(&next_refinement, now.ticks + (now.ticks - first_pair.ticks) / 4);
    if (!rate_is_fixed)
        measure_rate(now);
    pp_leave_critical();
}

void pp_fix_clock_rate(void) {
    pp_enter_critical();
    pp_refine_clock(true);
    rate_is_fixed = true;
    pp_publish(&pp.header->ns_per_tick, ns_per_tick);
    pp_leave_critical();
}

void pp_describe_clock(void) {
    static bool is_child;
    struct pp_header *header = pp.header;
    if (is_child)
        pp_follow_time_namespace();
    header->clock = pp.uses_monotonic_clock ? PP_CLOCK_MONOTONIC : (enum pp_clock)PP_COUNTER_CLOCK;
    header->ns_per_tick = rate_is_fixed ? ns_per_tick : 0;
    header->probe_ticks = (uint32_t)pp.probe_ticks;
    header->start = is_child ? read_pair() : first_pair;
    header->start_realtime_ns = read_ns(CLOCK_REALTIME) - (pp_monotonic_ns() - header->start.ns);
    header->counting_since = header->start.ticks;
    is_child = true;
    pp_refine_clock(true);
}

uint64_t pp_ticks_to_ns(pp_ticks ticks) {
    return (uint64_t)((unsigned __int128)ticks * ns_per_tick >> PP_RATE_BITS);
}

/* This multiplies by the inverse rate, because a 128-bit division would call libgcc. */
pp_ticks pp_ns_to_ticks(uint64_t ns) {
    uint64_t ticks_per_ns = UINT64_MAX / ns_per_tick; /* with 64 - PP_RATE_BITS after the point */
    return (pp_ticks)((unsigned __int128)ns * ticks_per_ns >> (64 - PP_RATE_BITS));
}
