#include "cpu/sampler.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/own_thread.h"
#include "cpu/sample_signal.h"
#include "cpu/timers.h"
#include "paths/capture.h"
#include "paths/tally.h"
#include "wall/ledger.h"

enum {
    ORIGINS = 61,
    /* A thread that lives for less than a period still gets a sample, if a tick finds it. */
    FIRST_SAMPLE_NS = 1000,
};

/* Samples resume after this long, in case a crash handler is left in a way that the runtime does
   not see. */
#define LONGEST_POSTPONEMENT_NS 10000000000ULL

static PP_PER_RECORDING struct {
    bool is_on;
    /* How much of the process's CPU time has been charged to some path, or deliberately left
       out. */
    uint64_t accounted_ns;
    struct pp_node *elsewhere;
    /* Where a thread of each origin was last found running. */
    struct sighting {
        uint64_t origin;
        const struct pp_node *node;
    } sightings[ORIGINS];
} sampler;

static __thread bool is_paused, is_postponed, has_woken_own_thread;

static bool is_sampling(void) {
    return pp_load(&sampler.is_on) && pp.header->state == PP_RECORDING;
}

static struct pp_cpu_times read_times(int32_t tid) {
    uint64_t run_ns = pp_thread_cpu_ns(tid, PP_RUN_TIME);
    return (struct pp_cpu_times){run_ns, pp_thread_cpu_ns(tid, PP_ALL_TICKS),
                                 pp_thread_cpu_ns(tid, PP_USER_TICKS)};
}

/* Moves a reading forward, and returns by how much. A thread's sample may race with a settling. */
static uint64_t advance(uint64_t *reading, uint64_t now) {
    uint64_t before = pp_load(reading);
    while (before < now && !__atomic_compare_exchange_n(reading, &before, now, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return before < now ? now - before : 0;
}

/* Charges NODE with the thread's CPU time since the last charge. A tick that finds the thread in
   the kernel also raises this sample, so system time goes to the call that used it. */
static void charge(struct pp_seat *seat, struct pp_node *node, struct pp_cpu_times now) {
    struct pp_cpu_times *charged = &seat->samples.charged;
    uint64_t run_ns = advance(&charged->run_ns, now.run_ns);
    uint64_t all_ns = advance(&charged->all_ticks_ns, now.all_ticks_ns);
    uint64_t user_ns = advance(&charged->user_ticks_ns, now.user_ticks_ns);
    pp_shared_add(&node->cpu_ns, run_ns);
    pp_shared_add(&sampler.accounted_ns, run_ns);
    pp_charge_running(seat, node, run_ns);
    struct pp_tally *system =
        all_ns > user_ns ? pp_tally_in(&seat->tree, node, PP_SYSTEM_TIME) : NULL;
    if (system) {
        enum { SHARE_BITS = 10 };
        uint64_t share = ((all_ns - user_ns) << SHARE_BITS) / all_ns;
        pp_shared_add(&system->count, 1);
        pp_shared_add(&system->value, (int64_t)(run_ns * share >> SHARE_BITS));
    }
}

static struct sighting *sighting_of(const struct pp_seat *seat) {
    return &sampler.sightings[seat->origin % ORIGINS];
}

static void take_sample(ucontext_t *context) {
    if (!is_sampling() || (!pp_local.seat && !pp_seat_thread(false)))
        return;
    struct pp_seat *seat = pp_local.seat;
    pp_keep_signal_stack(context);
    if (!seat->samples.tid)
        return;
    struct pp_node *node = pp_capture_interrupted(context);
    pp_ticks now = pp_now();
    struct pp_cpu_times times = read_times(0);
    charge(seat, node, times);
    pp_note_position(node, now);
    pp_note_sample(node, now, times.run_ns);
    pp_publish(&seat->samples.last, node);
    *sighting_of(seat) = (struct sighting){seat->origin, node};
}

/* Where a thread most likely used time that no sample saw. One that is too short-lived to have been
   sampled is taken to resemble the last that was, of those started alike. The start routine alone
   would not do, since every std::thread has the same one. */
static struct pp_node *likeliest_node(struct pp_seat *seat) {
    struct pp_tree *tree = &seat->tree;
    struct sighting sighting = *sighting_of(seat);
    if (pp_load(&seat->samples.last))
        return seat->samples.last;
    if (sighting.node && seat->start_routine && sighting.origin == seat->origin)
        return pp_copy_path(tree, sighting.node);
    pp_ref start = seat->thread->start;
    return start ? pp_child(tree, tree->root, PP_INDEX_SITE, start) : tree->root;
}

/* Charges the thread's time since its last sample. Only within the critical section. */
static void settle(struct pp_seat *seat) {
    struct pp_cpu_times now = {0};
    if (seat->samples.tid)
        now = read_times(seat->samples.tid);
    if (now.run_ns > pp_load(&seat->samples.charged.run_ns))
        charge(seat, likeliest_node(seat), now);
}

/* ---- Timers ---- */

static void start_timer(struct pp_seat *seat) {
    static PP_PER_RECORDING bool has_complained;
    struct pp_samples *samples = &seat->samples;
    long timer = pp_create_timer(samples->tid, PP_REPEATING_TIMER);
    samples->has_timer = timer >= 0;
    samples->timer = (int32_t)timer;
    samples->last = NULL;
    if (timer >= 0) {
        pp_set_timer(samples->timer, FIRST_SAMPLE_NS, pp.header->sample_ns);
        return;
    }
    if (!has_complained)
        pp_say("cannot make a CPU timer: ", pp_error_text(timer),
               "; the time of threads without one gets no call path");
    has_complained = true;
    pp_lose(PP_LOSS_SAMPLING, 1);
}

static void stop_timer(struct pp_seat *seat) {
    if (seat->samples.has_timer)
        pp_delete_timer(seat->samples.timer);
    seat->samples.has_timer = false;
}

void pp_begin_sampling_thread(struct pp_seat *seat) {
    if (pp.tracked & (PP_WORD_CPU | PP_WORD_CONTROL | PP_WORD_MEM_LOST))
        pp_give_signal_stack(seat);
    if (!(pp.tracked & (PP_WORD_CPU | PP_WORD_CONTROL)))
        return;
    seat->samples.tid = pp_local.tid;
    if (!is_sampling())
        return;
    /* The time of a thread that began while sampling was on counts from its very start. */
    bool is_new = pp_local.start.routine && !pp_local.tid_before_fork;
    seat->samples.charged = is_new ? (struct pp_cpu_times){0} : read_times(0);
    pp_claim_sample_signal(take_sample);
    start_timer(seat);
}

void pp_end_sampling_thread(struct pp_seat *seat) {
    if (!seat->samples.tid)
        return;
    pp_enter_critical();
    stop_timer(seat);
    if (is_sampling())
        settle(seat);
    seat->samples.tid = 0;
    pp_leave_critical();
}

static bool is_unknown_thread(int32_t tid) {
    for (const struct pp_seat *seat = pp_seats; seat; seat = seat->next)
        if (seat->thread->tid == tid)
            return false;
    return tid != pp_service_tid();
}

void pp_start_sampling(void) {
    pp_enter_critical();
    pp_claim_sample_signal(take_sample);
    sampler.accounted_ns = pp_program_cpu_ns();
    for (struct pp_seat *seat = pp_seats; seat; seat = seat->next) {
        if (seat->samples.tid) {
            seat->samples.charged = read_times(seat->samples.tid);
            start_timer(seat);
        }
    }
    pp_publish(&sampler.is_on, true);
    if (!pp_is_only_thread())
        pp_sample_threads_once(is_unknown_thread);
    pp_leave_critical();
}

void pp_stop_sampling(void) {
    pp_enter_critical();
    pp_settle_samples();
    sampler.is_on = false;
    for (struct pp_seat *seat = pp_seats; seat; seat = seat->next)
        stop_timer(seat);
    pp_leave_critical();
}

void pp_adopt_sampling_rate(void) {
    pp_enter_critical();
    for (const struct pp_seat *seat = pp_seats; seat; seat = seat->next)
        if (seat->samples.has_timer)
            pp_set_timer(seat->samples.timer, pp.header->sample_ns, pp.header->sample_ns);
    pp_leave_critical();
}

/* The process's CPU time can exceed that of its known threads, by the kernel's work to end threads
   and by threads that the runtime never met. This charges the difference to a node with no path. */
static void balance(uint64_t total_ns) {
    uint64_t known_ns = pp_load(&sampler.accounted_ns);
    if (total_ns < known_ns + pp.header->sample_ns)
        return;
    if (!sampler.elsewhere && (sampler.elsewhere = pp_begin_record(sizeof *sampler.elsewhere)))
        pp_finish(sampler.elsewhere, PP_NODE);
    if (sampler.elsewhere) {
        sampler.elsewhere->cpu_ns += total_ns - known_ns;
        pp_shared_add(&sampler.accounted_ns, total_ns - known_ns);
    }
}

void pp_settle_samples(void) {
    if (!is_sampling())
        return;
    pp_enter_critical();
    uint64_t total_ns = pp_program_cpu_ns();
    for (struct pp_seat *seat = pp_seats; seat; seat = seat->next)
        settle(seat);
    balance(total_ns);
    pp_leave_critical();
}

/* ---- Pausing one thread's samples ---- */

static void set_own_timer(uint64_t first_ns) {
    const struct pp_seat *seat = pp_local.seat;
    if (seat && pp_load(&seat->samples.has_timer))
        pp_set_timer(seat->samples.timer, first_ns, pp.header->sample_ns);
}

uint64_t pp_pause_samples(void) {
    if (is_paused || !pp_local.seat || !pp_load(&pp_local.seat->samples.has_timer))
        return 0;
    is_paused = true;
    set_own_timer(LONGEST_POSTPONEMENT_NS);
    return pp_thread_cpu_ns(0, PP_RUN_TIME) | 1;
}

/* It counts as time in the kernel, where such a pause is spent. */
void pp_charge_pause(struct pp_node *node, uint64_t paused_at_ns) {
    uint64_t now_ns = pp_thread_cpu_ns(0, PP_RUN_TIME);
    struct pp_cpu_times times = pp_local.seat->samples.charged;
    uint64_t since_ns = paused_at_ns > times.run_ns ? paused_at_ns : times.run_ns;
    if (!is_paused || !is_sampling() || now_ns <= since_ns)
        return;
    times.run_ns += now_ns - since_ns;
    times.all_ticks_ns += now_ns - since_ns;
    charge(pp_local.seat, node, times);
}

void pp_postpone_samples(void) {
    is_paused = is_postponed = true;
    set_own_timer(LONGEST_POSTPONEMENT_NS);
    if (!pp_local.suspensions)
        has_woken_own_thread |= pp_rest_own_thread(LONGEST_POSTPONEMENT_NS);
}

void pp_resume_samples(void) {
    if (!is_paused)
        return;
    bool ends_rest = is_postponed && !pp_local.suspensions;
    is_paused = is_postponed = false;
    set_own_timer(FIRST_SAMPLE_NS);
    if (ends_rest)
        pp_end_rest_of_own_thread(has_woken_own_thread);
    has_woken_own_thread = false;
}
