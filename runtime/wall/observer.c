#include "wall/observer.h"

#include "base/own_thread.h"
#include "base/proc.h"
#include "base/text.h"
#include "paths/capture.h"
#include "paths/sites.h"
#include "wall/details.h"
#include "wall/ledger.h"

#include <fcntl.h>

enum {
    SHORTEST_PERIOD_NS = 10000000,
    /* In a program whose waits are all wrapped, looking often would be most of `wall`'s cost. */
    CALM_PERIOD_NS = 100000000,
    CALM_AFTER_MS = 2000,
    /* The observer may use a 200th of the elapsed time, and may save a little up for a burst of new
       paths. */
    COST_FACTOR = 200,
    MOST_CREDIT_NS = 10000000,
    MOST_FIELDS = 9,
};

static PP_PER_RECORDING struct {
    uint64_t last_ns, last_cpu_ns, next_ns;
    int64_t debt_ns; /* from 0, when all its credit is unspent */
    struct pp_walk *walk;
} observer;

/* Reads numbers such as "202 0x7f3c -1". Returns how many there are. */
static size_t read_fields(const char *text, uint64_t fields[MOST_FIELDS]) {
    size_t count = 0;
    for (; count < MOST_FIELDS && (*text == '-' || (*text >= '0' && *text <= '9')); count++) {
        bool is_negative = *text == '-';
        unsigned base = pp_starts_with(text, "0x") ? 16 : 10;
        text += base == 16 ? 2 : is_negative;
        for (fields[count] = 0; *text > ' '; text++)
            fields[count] =
                fields[count] * base + (unsigned)(*text - (*text < 'a' ? '0' : 'a' - 10));
        fields[count] = is_negative ? -fields[count] : fields[count];
        text += *text == ' ';
    }
    return count;
}

static bool read_thread_file(int32_t tid, const char *name, char *buffer, size_t size) {
    return pp_own_thread.has_own_descriptors && pp_read_thread_file(tid, name, buffer, size);
}

static void read_run_queue_time(struct pp_seat *seat, struct pp_ledger *ledger, int32_t tid) {
    char text[96];
    uint64_t fields[MOST_FIELDS];
    if (!read_thread_file(tid, "schedstat", text, sizeof text) || read_fields(text, fields) < 2 ||
        pp_load(&ledger->tid) != tid)
        return;
    if (ledger->run_queue_seen_ns >= 0 && fields[1] > (uint64_t)ledger->run_queue_seen_ns)
        seat->thread->run_queue_ns += fields[1] - (uint64_t)ledger->run_queue_seen_ns;
    ledger->run_queue_seen_ns = (int64_t)fields[1];
}

static struct pp_node *unknown_path(struct pp_seat *seat) {
    return pp_child(&seat->tree, seat->tree.root, PP_INDEX_SITE, pp_gap_site());
}

/* Finds the path of a blocked thread, or returns null if it has run meanwhile. The critical section
   keeps the thread from ending, and its code from being unloaded. */
static struct pp_node *unwind(struct pp_seat *seat, int32_t tid, uintptr_t pc, uintptr_t sp) {
    struct pp_node *node = NULL;
    long memory = pp_syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    pp_enter_critical();
    observer.walk = observer.walk ? observer.walk : pp_allocate(sizeof *observer.walk);
    if (observer.walk && seat->ledger->tid == tid && !pp_is_unloading()) {
        pp_walk_from_outside(observer.walk, seat->start, pc, sp, memory);
        pp_finish_walk(observer.walk);
        if (pp_thread_cpu_ns(tid, PP_RUN_TIME) == seat->ledger->cpu_seen_ns)
            node = pp_path_of_walk(&seat->tree, observer.walk).node;
    }
    pp_leave_critical();
    if (memory >= 0)
        pp_syscall(SYS_close, memory);
    return node;
}

/* Reads /proc/self/task/TID/syscall. That says "running", or gives a system call's number and
   arguments (-1 for a page fault) and then sp and pc. A process that has changed its user cannot
   open it. */
static struct pp_wall_time *find_wait(struct pp_seat *seat, int32_t tid, bool has_run) {
    char text[192];
    uint64_t fields[MOST_FIELDS];
    struct pp_wall_time wait = {.cause = PP_CAUSE_OTHER};
    if (!read_thread_file(tid, "syscall", text, sizeof text)) {
        wait.node = has_run ? 0 : pp_ref_to(unknown_path(seat));
        return wait.node ? pp_wall_time_like(seat->ledger, wait) : NULL;
    }
    size_t count = read_fields(text, fields);
    if (count < 3)
        return NULL;
    const struct pp_system_wait *call = pp_system_wait_for((long)fields[0]);
    bool is_fault = (long)fields[0] < 0;
    /* A system call's pc is past its instruction, and may be on the next line. */
    wait.node = pp_ref_of(unwind(seat, tid, fields[count - 1] - !is_fault, fields[count - 2]));
    wait.cause = call ? call->cause : is_fault ? PP_CAUSE_IO : PP_CAUSE_OTHER;
    wait.detail = pp_detail(call ? call->name : is_fault ? "page fault" : "");
    if (call && call->has_descriptor)
        wait.detail = pp_add_others_descriptor_kind(wait.detail, tid, (int)fields[1]);
    return wait.node ? pp_wall_time_like(seat->ledger, wait) : NULL;
}

/* A thread that stays in a wrapped wait costs no system call, and one in any other wait costs
   one. */
static void observe(struct pp_seat *seat, struct pp_ledger *ledger) {
    int32_t tid = pp_load(&ledger->tid);
    pp_ticks wait_since = pp_load(&seat->thread->wait.since);
    if (!tid || (wait_since && wait_since == ledger->wait_seen))
        return;
    ledger->wait_seen = wait_since;
    pp_ticks now = pp_now();
    uint64_t cpu_ns = pp_thread_cpu_ns(tid, PP_RUN_TIME);
    bool has_run = cpu_ns != ledger->cpu_seen_ns;
    ledger->cpu_seen_ns = cpu_ns;
    if (has_run)
        read_run_queue_time(seat, ledger, tid);
    bool is_new_wait = has_run || !ledger->is_still_there;
    struct pp_wall_time *wait = wait_since || !cpu_ns ? NULL
                                : is_new_wait         ? find_wait(seat, tid, has_run)
                                                      : ledger->observed;
    ledger->is_still_there = wait && !pp_load(&seat->thread->wait.since);
    if (!ledger->is_still_there || pp_load(&ledger->tid) != tid)
        return;
    if (is_new_wait)
        pp_publish(&pp_last_unwrapped_wait, now);
    pp_publish(&ledger->observed_at, now);
    pp_publish(&ledger->observed, wait);
    pp_add_wall_time(wait, is_new_wait, pp_take_untaken_time(ledger, now, cpu_ns));
    seat->thread->last_node = wait->node;
    seat->thread->last_seen = now;
}

/* Whether the observer may look less often. Under `slow` it never may, since the rare wait is just
   what is being sought. */
static bool is_calm(void) {
    pp_ticks alerted = pp_load(&pp_last_unwrapped_wait);
    alerted = alerted > pp.header->wall_since ? alerted : pp.header->wall_since;
    return !(pp.counting & PP_WORD_SLOW) &&
           pp_now() > alerted + pp_microseconds(CALM_AFTER_MS * 1000);
}

static uint64_t next_period_ns(uint64_t now_ns) {
    uint64_t cpu_ns = pp_thread_cpu_ns(0, PP_RUN_TIME);
    if (observer.last_ns && cpu_ns > observer.last_cpu_ns)
        observer.debt_ns += (int64_t)(cpu_ns - observer.last_cpu_ns) -
                            (int64_t)((now_ns - observer.last_ns) / COST_FACTOR);
    observer.debt_ns = observer.debt_ns > 0 ? observer.debt_ns : 0;
    /* Other work of this thread's, such as a dump, must not blind it for long. */
    observer.debt_ns =
        observer.debt_ns < 2 * MOST_CREDIT_NS ? observer.debt_ns : 2 * MOST_CREDIT_NS;
    observer.last_ns = now_ns;
    observer.last_cpu_ns = cpu_ns;
    int64_t period_ns = (observer.debt_ns - MOST_CREDIT_NS) * COST_FACTOR;
    int64_t least_ns = is_calm() ? CALM_PERIOD_NS : SHORTEST_PERIOD_NS;
    return (uint64_t)(period_ns > least_ns ? period_ns : least_ns);
}

uint64_t pp_observe_if_due(void) {
    if (!pp_counts_wall() || pp.header->state != PP_RECORDING)
        return UINT64_MAX;
    uint64_t now_ns = pp_monotonic_ns();
    if (now_ns < observer.next_ns)
        return observer.next_ns - now_ns;
    for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next)
        if (pp_ledger_of(seat))
            observe(seat, seat->ledger);
    pp_refine_clock(true); /* so that the waits of a killed process end when it did */
    uint64_t period_ns = next_period_ns(now_ns);
    pp_publish(&pp_observer_period_ns, period_ns);
    /* A steady beat could keep in step with the program's own, and never meet one of its waits. */
    period_ns = period_ns / 2 + (pp_hash_number(0, now_ns) >> 16) % period_ns;
    observer.next_ns = now_ns + period_ns;
    return period_ns;
}
