#include "wall/ledger.h"

#include "base/text.h"
#include "trace/trace.h"
#include "wall/details.h"

#include <sys/resource.h>

enum {
    NOISE_NS = 1000, /* the two clocks cannot be read at the same moment */
    SETTLE_EVERY_US = 100,
    WORTH_OBSERVING_NS = 1000000,
    PERIODS_OF_PATIENCE = 8,
    /* In a shorter call the thread cannot have slept and been woken. */
    SHORTEST_SLEEP_US = 2,
    /* Once this many calls in a row on a path have not slept, a short one is assumed not to have
       slept either. */
    CALLS_TO_TRUST = 16,
    LONGEST_TRUSTED_US = 50,
};

uint64_t pp_observer_period_ns = 10000000;
pp_ticks pp_last_unwrapped_wait;

static int64_t off_reading(pp_ticks now, uint64_t cpu_ns) {
    return (int64_t)(pp_ticks_to_ns(now - pp.header->start.ticks) - cpu_ns);
}

/* Marks up to MOST_NS more as charged, without passing the reading OFF_NS. Returns how much that
   was. */
static uint64_t take(struct pp_ledger *ledger, int64_t off_ns, uint64_t most_ns) {
    int64_t charged = pp_load(&ledger->off_charged_ns);
    while (off_ns > charged) {
        uint64_t ns =
            (uint64_t)(off_ns - charged) < most_ns ? (uint64_t)(off_ns - charged) : most_ns;
        if (__atomic_compare_exchange_n(&ledger->off_charged_ns, &charged, charged + (int64_t)ns,
                                        true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return ns;
    }
    return 0;
}

uint64_t pp_take_untaken_time(struct pp_ledger *ledger, pp_ticks now, uint64_t cpu_ns) {
    return take(ledger, off_reading(now, cpu_ns), UINT64_MAX);
}

/* A record that explains a wait is keyed by the hash of its path, and not by its node. So all
   threads that did the same thing share one. */
struct pp_wall_time *pp_wall_time_like(struct pp_ledger *ledger, struct pp_wall_time like) {
    uint64_t kind = pp_key(like.cause, like.detail, like.waiter);
    uint64_t key = pp_hash_number(like.waiter ? like.hash : like.node, kind);
    struct pp_wall_time *time = pp_map_get(&ledger->times, key);
    if (time)
        return time;
    like.record.type = PP_WALL_TIME;
    like.count = like.ns = 0;
    like.hash = pp_path_hash(pp_at(like.node));
    time = pp_add_record(&ledger->times, key, &like.record, sizeof like, sizeof like);
    pp_lose(PP_LOSS_PATHS, !time);
    return time;
}

static struct pp_wall_time *time_at(struct pp_ledger *ledger, pp_ref node, enum pp_cause cause,
                                    pp_ref detail) {
    return pp_wall_time_like(ledger,
                             (struct pp_wall_time){.node = node, .cause = cause, .detail = detail});
}

static pp_ref last_known_node(struct pp_seat *seat) {
    pp_ref node = pp_load(&seat->thread->last_node);
    if (!node && seat->thread->start)
        return pp_ref_to(
            pp_child(&seat->tree, seat->tree.root, PP_INDEX_SITE, seat->thread->start));
    return node ? node : pp_ref_to(seat->tree.root);
}

void pp_charge_running(struct pp_seat *seat, struct pp_node *node, uint64_t ns) {
    struct pp_ledger *ledger = pp_ledger_of(seat);
    if (ledger)
        pp_add_wall_time(time_at(ledger, pp_ref_to(node), PP_CAUSE_RUNNING, 0), 1, ns);
}

/* ---- The thread's own settling ---- */

static struct pp_stretch *note_off_cpu(struct pp_ledger *ledger, const struct pp_wall_time *time,
                                       pp_ticks from, pp_ticks to, bool is_traced) {
    if (!time)
        return NULL;
    uint64_t *words =
        is_traced && (pp.counting & PP_WORD_TRACE) ? pp_trace_event(PP_EVENT_OFF_CPU, 2, to) : NULL;
    if (words) {
        words[1] = to - from;
        pp_publish(words, pp_ref_to(time));
    }
    return pp_add_stretch(&ledger->journal,
                          (struct pp_stretch){.from = from, .to = to, .time = pp_ref_to(time)});
}

/* Returns how often the thread has slept since the last reading. */
static uint64_t read_usage(struct pp_ledger *ledger, pp_ticks now) {
    struct rusage kernels;
    if (pp_syscall(SYS_getrusage, RUSAGE_THREAD, &kernels) < 0)
        return 1;
    struct pp_usage before = ledger->usage;
    bool knew_usage = ledger->knows_usage;
    ledger->usage = (struct pp_usage){(uint64_t)kernels.ru_nvcsw, (uint64_t)kernels.ru_minflt,
                                      (uint64_t)kernels.ru_majflt};
    ledger->knows_usage = true;
    if (!knew_usage)
        return 1;
    struct pp_stretch faults = {
        now, now, .minor_faults = (uint32_t)(ledger->usage.minor_faults - before.minor_faults),
        .major_faults = (uint32_t)(ledger->usage.major_faults - before.major_faults)};
    if (faults.minor_faults || faults.major_faults)
        pp_add_stretch(&ledger->journal, faults);
    return ledger->usage.sleeps - before.sleeps;
}

/* What has happened to the thread since it last looked. */
struct news {
    uint64_t off_ns, sleeps;
    pp_ticks since;
};

static struct news read_news(struct pp_ledger *ledger, pp_ticks now, uint64_t cpu_ns) {
    int64_t off_ns = cpu_ns ? off_reading(now, cpu_ns) - ledger->off_seen_ns : 0;
    struct news news = {.since = ledger->settled};
    ledger->settled = now;
    pp_local.settle_after = now + pp_microseconds(SETTLE_EVERY_US);
    if (off_ns > NOISE_NS || (pp.counting & PP_WORD_SLOW))
        news.sleeps = read_usage(ledger, now);
    if (off_ns > NOISE_NS || off_ns < -NOISE_NS)
        ledger->off_seen_ns += off_ns;
    /* The clocks drift apart. That must not be taken out of a later wait. */
    if (off_ns < -NOISE_NS)
        pp_shared_add(&ledger->off_charged_ns, off_ns);
    news.off_ns = off_ns > NOISE_NS ? (uint64_t)off_ns : 0;
    return news;
}

static struct pp_wall_time *unseen_wait(struct pp_ledger *ledger, pp_ref node, pp_ticks since) {
    struct pp_wall_time *observed = pp_load(&ledger->observed);
    return observed && pp_load(&ledger->observed_at) >= since
               ? observed
               : time_at(ledger, node, PP_CAUSE_OTHER, 0);
}

/* Charges the time in NEWS, which lay outside any wrapped wait and had ended by UNTIL. */
static void account_for(struct pp_ledger *ledger, struct news news, pp_ref node, pp_ticks until) {
    if (news.off_ns <= NOISE_NS)
        return;
    if (news.sleeps) /* perhaps in a call that was trusted not to */
        pp_zero(ledger->wakeful_calls, sizeof ledger->wakeful_calls);
    if (news.sleeps && news.off_ns > WORTH_OBSERVING_NS)
        pp_publish(&pp_last_unwrapped_wait, until);
    struct pp_wall_time *time = news.sleeps ? unseen_wait(ledger, node, news.since)
                                            : time_at(ledger, node, PP_CAUSE_RUNNABLE, 0);
    note_off_cpu(ledger, time, until - pp_ns_to_ticks(news.off_ns), until, true);
    int64_t untaken_ns = ledger->off_seen_ns - pp_load(&ledger->off_charged_ns);
    if (!news.sleeps)
        pp_add_wall_time(time, 1, take(ledger, ledger->off_seen_ns, news.off_ns));
    else if (untaken_ns > (int64_t)(PERIODS_OF_PATIENCE * pp_load(&pp_observer_period_ns)))
        pp_add_wall_time(time, 1, take(ledger, ledger->off_seen_ns, UINT64_MAX));
}

/* Marks the calling thread's ledger as busy, and returns it. Returns null if it is closed or
   already busy. */
static struct pp_ledger *begin_settling(void) {
    struct pp_ledger *ledger = pp_local.seat ? pp_ledger_of(pp_local.seat) : NULL;
    if (!ledger || ledger->is_busy)
        return NULL;
    ledger->is_busy = true;
    pp_in_order();
    return ledger;
}

static void end_settling(struct pp_ledger *ledger) {
    pp_in_order();
    ledger->is_busy = false;
}

/* This does nothing during a wait, since the time belongs to that wait. */
static void settle(pp_ticks now, uint64_t cpu_ns) {
    struct pp_ledger *ledger = pp_local.thread->wait.since ? NULL : begin_settling();
    if (!ledger)
        return;
    account_for(ledger, read_news(ledger, now, cpu_ns), last_known_node(pp_local.seat), now);
    end_settling(ledger);
}

PP_KEEPS_REGISTERS void pp_settle_wall(pp_ticks now) {
    if (pp_local.seat && pp_ledger_of(pp_local.seat))
        settle(now, pp_thread_cpu_ns(0, PP_RUN_TIME));
    else /* another thread may start `wall`, and cannot write this */
        pp_local.settle_after = now + pp_microseconds(SETTLE_EVERY_US);
}

void pp_note_sample(struct pp_node *node, pp_ticks now, uint64_t cpu_ns) {
    struct pp_ledger *ledger = pp_ledger_of(pp_local.seat);
    if (!ledger)
        return;
    settle(now, cpu_ns);
    const struct pp_wall_time *time = time_at(ledger, pp_ref_to(node), PP_CAUSE_RUNNING, 0);
    if (time)
        pp_add_stretch(&ledger->journal, (struct pp_stretch){now, now, .time = pp_ref_to(time)});
}

/* ---- Wrapped waits ---- */

static struct pp_wall_time *time_of_wait(struct pp_seat *seat, const struct pp_open_wait *wait) {
    bool has_descriptor = wait->awaits == PP_AWAITS_OUTSIDE && (int)wait->subject >= 0;
    return time_at(seat->ledger, wait->node ? wait->node : last_known_node(seat), wait->cause,
                   has_descriptor ? pp_add_descriptor_kind(wait->detail, (int)wait->subject)
                                  : wait->detail);
}

static uint8_t *wakeful_calls_at(struct pp_ledger *ledger, pp_ref node) {
    return &ledger->wakeful_calls[node % PP_WAKEFUL_PLACES];
}

/* Whether to ask the kernel if the thread slept in WAIT. Asking adds a tenth to the cost of a write
   to a socket, which seldom sleeps. */
static bool may_have_slept(const struct pp_open_wait *wait, pp_ticks now) {
    struct pp_ledger *ledger = pp_local.seat->ledger;
    bool is_trusted = ledger && wait->awaits == PP_AWAITS_OUTSIDE &&
                      *wakeful_calls_at(ledger, wait->node) == CALLS_TO_TRUST;
    return now > wait->since + pp_microseconds(is_trusted ? LONGEST_TRUSTED_US : SHORTEST_SLEEP_US);
}

struct pp_stretch *pp_charge_wait(const struct pp_open_wait *wait, pp_ticks now) {
    struct pp_ledger *ledger = may_have_slept(wait, now) ? begin_settling() : NULL;
    if (!ledger)
        return NULL;
    uint8_t *wakeful_calls = wakeful_calls_at(ledger, wait->node);
    struct news news = read_news(ledger, now, pp_thread_cpu_ns(0, PP_RUN_TIME));
    struct pp_stretch *stretch = NULL;
    if (news.off_ns && news.sleeps) {
        uint64_t length_ns = pp_ticks_to_ns(now - wait->since);
        length_ns = length_ns < news.off_ns ? length_ns : news.off_ns;
        struct pp_wall_time *time = time_of_wait(pp_local.seat, wait);
        pp_add_wall_time(time, 1, take(ledger, ledger->off_seen_ns, length_ns));
        news.off_ns -= length_ns;
        news.sleeps--;
        *wakeful_calls = 0;
        account_for(ledger, news, last_known_node(pp_local.seat), wait->since);
        stretch = note_off_cpu(ledger, time, now - pp_ns_to_ticks(length_ns), now,
                               wait->awaits != PP_AWAITS_LOCK);
    } else {
        *wakeful_calls += *wakeful_calls < CALLS_TO_TRUST;
        account_for(ledger, news, wait->node ? wait->node : last_known_node(pp_local.seat), now);
    }
    end_settling(ledger);
    return stretch;
}

struct pp_stretch *pp_split_stretch(struct pp_stretch *stretch, pp_ticks ticks, enum pp_cause cause,
                                    pp_ref detail) {
    struct pp_ledger *ledger = pp_local.seat->ledger;
    struct pp_wall_time *whole = pp_at(stretch->time);
    struct pp_wall_time *part = time_at(ledger, whole->node, cause, detail);
    pp_ticks end = stretch->to;
    ticks = ticks < end - stretch->from ? ticks : end - stretch->from;
    uint64_t ns = pp_ticks_to_ns(ticks);
    ns = ns < pp_load(&whole->ns) ? ns : pp_load(&whole->ns);
    if (!part)
        return NULL;
    pp_add_wall_time(whole, 0, -ns);
    pp_add_wall_time(part, 1, ns);
    stretch->to -= ticks;
    return note_off_cpu(ledger, part, stretch->to, end, false);
}

/* ---- Opening and closing, within the critical section ---- */

/* A thread that is new is known to have neither run nor slept before its start. */
static void open_ledger(struct pp_seat *seat, pp_ticks start, bool is_new) {
    struct pp_ledger *ledger = seat->ledger ? seat->ledger : pp_allocate(sizeof *ledger);
    int32_t tid = seat->thread->tid;
    if (!ledger)
        return;
    ledger->off_seen_ns = ledger->off_charged_ns =
        off_reading(start, is_new ? 0 : pp_thread_cpu_ns(tid, PP_RUN_TIME));
    ledger->usage = (struct pp_usage){0};
    ledger->knows_usage = is_new;
    ledger->run_queue_seen_ns = is_new ? 0 : -1;
    ledger->settled = start;
    ledger->observed = NULL;
    ledger->is_still_there = ledger->is_busy = false;
    if (seat == pp_local.seat && !is_new)
        read_usage(ledger, start);
    pp_publish(&seat->ledger, ledger);
    pp_publish(&ledger->tid, tid);
}

static void close_ledger(struct pp_seat *seat) {
    pp_assert(pp_is_in_critical());
    struct pp_ledger *ledger = pp_ledger_of(seat);
    if (!ledger)
        return;
    pp_ticks now = pp_now();
    uint64_t cpu_ns = pp_thread_cpu_ns(ledger->tid, PP_RUN_TIME);
    struct pp_open_wait wait = seat->thread->wait;
    if (seat == pp_local.seat)
        settle(now, cpu_ns);
    if (cpu_ns && wait.since && wait.since < now)
        pp_add_wall_time(time_of_wait(seat, &wait), 1,
                         take(ledger, off_reading(now, cpu_ns), pp_ticks_to_ns(now - wait.since)));
    uint64_t rest_ns = cpu_ns ? pp_take_untaken_time(ledger, now, cpu_ns) : 0;
    if (rest_ns > NOISE_NS)
        pp_add_wall_time(unseen_wait(ledger, last_known_node(seat), 0), 1, rest_ns);
    pp_publish(&ledger->tid, 0);
}

void pp_begin_wall_thread(struct pp_seat *seat) {
    bool is_new = pp_local.start.created > pp.header->wall_since && !pp_local.tid_before_fork;
    if (pp_counts_wall())
        open_ledger(seat, is_new ? pp_local.start.created : pp_now(), is_new);
}

void pp_end_wall_thread(struct pp_seat *seat) {
    if (!pp_ledger_of(seat))
        return;
    pp_enter_critical();
    close_ledger(seat);
    pp_leave_critical();
}

void pp_start_wall(void) {
    pp_enter_critical();
    pp.header->wall_since = pp_now();
    for (struct pp_seat *seat = pp_seats; seat; seat = seat->next)
        if (seat->thread->state == PP_THREAD_LIVE)
            open_ledger(seat, pp_now(), false);
    pp_leave_critical();
}

void pp_stop_wall(void) {
    pp_enter_critical();
    for (struct pp_seat *seat = pp_seats; seat; seat = seat->next)
        close_ledger(seat);
    pp_leave_critical();
}
