#include "cpu/sampler.h"

#include "base/clock.h"
#include "base/own_thread.h"
#include "cpu/onlooker.h"

enum {
    /* Each round visits the threads that have run of late, and so many of all the seats. */
    SEATS_PER_ROUND = 12,
    READINGS_PER_ROUND = 3,
    PERIODS_UNTIL_IDLE = 32,
    IDLE_PERIODS = 4, /* between rounds, when no thread runs */
    /* Rounds are spaced so that these, at some twenty times their cost, fit between them. */
    NS_PER_THREAD = 20000,
    NS_PER_FRAME = 200,
    MOST_PERIODS_OWED = 64,
    BALANCE_EVERY_NS = 1000000000,
    ROUTINES = 61,
};

static PP_PER_RECORDING struct {
    uint32_t lock; /* taken before the critical section, with signals blocked */
    int unloadings;
    struct pp_seat *busy, *next_in_turn;
    uint64_t next_round_ns, next_balance_ns, effort_ns, random;
    uint32_t doubts, last_doubts; /* threads, in this round and the one before */
    /* The process's CPU time that is spoken for: left out, or in some thread's tree. */
    uint64_t accounted_ns;
    struct pp_node *elsewhere;
    struct routine {
        uint32_t function;
        const struct pp_node *last;
    } routines[ROUTINES];
} sampler;

static uint64_t lock_sampler(void) {
    uint64_t mask = pp_block_signals();
    pp_lock_word(&sampler.lock);
    return mask;
}

static void unlock_sampler(uint64_t mask) {
    pp_unlock_word(&sampler.lock);
    pp_restore_signals(mask);
}

static bool is_sampling(void) {
    return (pp_load(&pp.counting) & PP_WORD_CPU) && pp.header->state == PP_RECORDING;
}

static void list_as_busy(struct pp_seat *seat) {
    if (__atomic_exchange_n(&seat->samples.is_listed_busy, true, __ATOMIC_ACQ_REL))
        return;
    seat->samples.next_busy = pp_load(&sampler.busy);
    while (!__atomic_compare_exchange_n(&sampler.busy, &seat->samples.next_busy, seat, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}

static struct pp_tree *tree_of(struct pp_seat *seat) {
    struct pp_tree *tree = &seat->samples.tree;
    if (!tree->index.table && !pp_recording_is_full()) {
        pp_enter_critical();
        pp_plant_tree(tree, seat->thread);
        pp_leave_critical();
    }
    return tree->index.table ? tree : NULL;
}

static struct pp_node *node_of(struct pp_seat *seat, struct pp_glimpse glimpse) {
    struct pp_tree *tree = tree_of(seat);
    sampler.effort_ns += (uint64_t)glimpse.depth * NS_PER_FRAME;
    return tree ? pp_node_of_glimpse(tree, glimpse, !sampler.unloadings) : NULL;
}

static void charge(struct pp_seat *seat, struct pp_node *node, uint64_t cpu_ns) {
    node = node ? node : seat->tree.overflow;
    node->cpu_ns += cpu_ns - seat->samples.charged_ns;
    sampler.accounted_ns += cpu_ns - seat->samples.charged_ns;
    seat->samples.charged_ns = cpu_ns;
}

static struct routine *routine_of(const struct pp_seat *seat) {
    return &sampler.routines[seat->start_function % ROUTINES];
}

/* Where a thread most likely used time that no sample saw. One that is too short-lived to have been
   sampled is taken to resemble the last that was, of those with the same start routine. */
static struct pp_node *likeliest_node(struct pp_seat *seat) {
    const struct routine *routine = routine_of(seat);
    if (seat->samples.last)
        return seat->samples.last;
    if (routine->last && routine->function == seat->start_function && tree_of(seat))
        return pp_copy_path(tree_of(seat), routine->last);
    struct pp_glimpse glimpse = pp_glimpse_stack(seat);
    glimpse.leaf = glimpse.depth ? 0 : seat->start_function;
    glimpse.depth = glimpse.depth > 0;
    return node_of(seat, glimpse);
}

static void settle(struct pp_seat *seat) {
    int32_t tid = pp_load(&seat->samples.tid);
    uint64_t cpu_ns = tid ? pp_thread_cpu_ns(tid) : 0;
    if (cpu_ns > seat->samples.charged_ns)
        charge(seat, likeliest_node(seat), cpu_ns);
}

static uint64_t random_below(uint64_t limit) {
    sampler.random = sampler.random * 6364136223846793005 + 1442695040888963407;
    return (sampler.random >> 32) % limit;
}

/* Reading /proc is dear. Each reading puts the next round off, the more so when several threads
   are in doubt; of many, a few are chosen by lot. */
static bool may_ask_kernel(void) {
    uint64_t rivals = ++sampler.doubts > sampler.last_doubts ? sampler.doubts : sampler.last_doubts;
    if (random_below(rivals) >= READINGS_PER_ROUND)
        return false;
    sampler.effort_ns +=
        pp.header->sample_ns * (rivals < READINGS_PER_ROUND ? rivals : READINGS_PER_ROUND);
    return true;
}

/* A thread that has used time and then blocked is no longer where it used it. One that has no
   processor may only have lost it, to this very thread perhaps. */
static bool is_at_work(struct pp_seat *seat, uint64_t cpu_ns, bool has_run_throughout,
                       bool may_open) {
    if (has_run_throughout || pp_thread_cpu_ns(seat->samples.tid) > cpu_ns)
        return true;
    if (seat->thread->awaited || !may_open)
        return !seat->thread->awaited;
    if (!may_ask_kernel())
        return false;
    return pp_was_preempted(seat->samples.tid, &seat->samples.preemptions);
}

/* Returns whether the thread has run since its last visit. */
static bool visit(struct pp_seat *seat, uint64_t now_ns, bool may_open) {
    struct pp_samples *samples = &seat->samples;
    int32_t tid = pp_load(&samples->tid);
    uint64_t cpu_ns = tid ? pp_thread_cpu_ns(tid) : 0;
    uint64_t elapsed_ns = now_ns - samples->seen_at_ns;
    samples->seen_at_ns = now_ns;
    if (cpu_ns <= samples->seen_ns)
        return false;
    bool has_run_throughout = cpu_ns - samples->seen_ns > elapsed_ns - elapsed_ns / 32;
    samples->seen_ns = cpu_ns;
    samples->ran_at_ns = now_ns;
    if (cpu_ns <= samples->charged_ns)
        return true;

    struct pp_glimpse glimpse = pp_glimpse_stack(seat);
    if (is_at_work(seat, cpu_ns, has_run_throughout, may_open)) {
        charge(seat, samples->last = node_of(seat, glimpse), cpu_ns);
        *routine_of(seat) = (struct routine){seat->start_function, samples->last};
    } else if (cpu_ns - samples->charged_ns > MOST_PERIODS_OWED * pp.header->sample_ns) {
        charge(seat, likeliest_node(seat), cpu_ns);
    }
    return true;
}

static void visit_busy(uint64_t now_ns, bool may_open) {
    struct pp_seat *next = __atomic_exchange_n(&sampler.busy, NULL, __ATOMIC_ACQUIRE);
    for (struct pp_seat *seat = next; seat; seat = next) {
        next = seat->samples.next_busy;
        pp_publish(&seat->samples.is_listed_busy, false);
        pp_lock_word(&sampler.lock);
        if (is_sampling())
            visit(seat, now_ns, may_open);
        if (seat->samples.tid &&
            now_ns - seat->samples.ran_at_ns < PERIODS_UNTIL_IDLE * pp.header->sample_ns)
            list_as_busy(seat);
        sampler.effort_ns += NS_PER_THREAD;
        pp_unlock_word(&sampler.lock);
    }
}

static void visit_in_turn(uint64_t now_ns, bool may_open) {
    pp_lock_word(&sampler.lock);
    struct pp_seat *seat = sampler.next_in_turn ? sampler.next_in_turn : pp_load(&pp_seats);
    for (unsigned i = 0, visits = 0; seat && visits < SEATS_PER_ROUND && i < 16 * SEATS_PER_ROUND;
         i++, seat = seat->next) {
        if (!seat->samples.tid || seat->samples.is_listed_busy || !is_sampling())
            continue;
        visits++;
        if (visit(seat, now_ns, may_open))
            list_as_busy(seat);
    }
    sampler.next_in_turn = seat;
    pp_unlock_word(&sampler.lock);
}

/* Threads that never ran plugin-built code have no seat. Their time, and that of the kernel's work
   to start and end threads, is what the process has used beyond the seats' share. */
static void balance(void) {
    uint64_t total_ns = pp_program_cpu_ns();
    uint64_t known_ns = sampler.accounted_ns;
    for (const struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next) {
        uint64_t cpu_ns = seat->samples.tid ? pp_thread_cpu_ns(seat->samples.tid) : 0;
        known_ns += cpu_ns > seat->samples.charged_ns ? cpu_ns - seat->samples.charged_ns : 0;
        sampler.effort_ns += NS_PER_THREAD;
    }
    if (total_ns < known_ns + pp.header->sample_ns)
        return;
    pp_enter_critical();
    if (!sampler.elsewhere && (sampler.elsewhere = pp_begin_record(sizeof *sampler.elsewhere)))
        pp_finish(sampler.elsewhere, PP_NODE);
    pp_leave_critical();
    if (sampler.elsewhere) {
        sampler.elsewhere->cpu_ns += total_ns - known_ns;
        sampler.accounted_ns += total_ns - known_ns;
    }
}

static void balance_now_and_then(uint64_t now_ns) {
    if (now_ns < sampler.next_balance_ns)
        return;
    pp_lock_word(&sampler.lock);
    sampler.effort_ns = 0;
    if (sampler.next_balance_ns && is_sampling())
        balance();
    sampler.next_balance_ns = now_ns + BALANCE_EVERY_NS + 64 * sampler.effort_ns;
    pp_unlock_word(&sampler.lock);
}

/* From half of PERIOD to one and a half, so as not to fall in step with the program. */
static uint64_t jittered(uint64_t period_ns) {
    return period_ns / 2 + random_below(period_ns);
}

uint64_t pp_take_samples(bool may_open) {
    if (!is_sampling())
        return UINT64_MAX;
    uint64_t now_ns = pp_monotonic_ns();
    if (now_ns < sampler.next_round_ns)
        return sampler.next_round_ns - now_ns;
    bool is_first = !sampler.next_round_ns;
    balance_now_and_then(now_ns);
    sampler.last_doubts = sampler.doubts;
    sampler.effort_ns = sampler.doubts = 0;
    if (!is_first) { /* the program is then still waiting for this thread to start */
        visit_busy(now_ns, may_open);
        visit_in_turn(now_ns, may_open);
    }
    uint64_t period_ns = pp.header->sample_ns * (pp_load(&sampler.busy) ? 1 : IDLE_PERIODS);
    sampler.random += now_ns;
    uint64_t sleep_ns = jittered(period_ns > sampler.effort_ns ? period_ns : sampler.effort_ns);
    sampler.next_round_ns = now_ns + sleep_ns;
    return sleep_ns;
}

void pp_begin_sampling_thread(struct pp_seat *seat) {
    if (!(pp.tracked & (PP_WORD_CPU | PP_WORD_CONTROL)))
        return;
    struct pp_samples *samples = &seat->samples;
    samples->last = NULL;
    samples->preemptions = 0;
    samples->charged_ns = samples->seen_ns = pp_thread_cpu_ns(0);
    pp_publish(&samples->tid, pp_local.tid);
    list_as_busy(seat);
}

void pp_end_sampling_thread(struct pp_seat *seat) {
    if (!seat->samples.tid)
        return;
    uint64_t mask = lock_sampler();
    if (is_sampling())
        settle(seat);
    seat->samples.tid = 0;
    unlock_sampler(mask);
}

void pp_restart_sampling(void) {
    uint64_t mask = lock_sampler();
    for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next) {
        int32_t tid = pp_load(&seat->samples.tid);
        if (tid)
            seat->samples.charged_ns = seat->samples.seen_ns = pp_thread_cpu_ns(tid);
        seat->samples.last = NULL;
    }
    sampler.accounted_ns = pp_program_cpu_ns();
    unlock_sampler(mask);
}

void pp_settle_samples(void) {
    if (!is_sampling())
        return;
    uint64_t mask = lock_sampler();
    for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next)
        settle(seat);
    balance();
    unlock_sampler(mask);
}

void pp_settle_timing(pp_ticks now) {
    uint64_t mask = lock_sampler();
    for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next) {
        pp_ticks since = pp_load(&seat->thread->timed_until);
        struct pp_glimpse glimpse = pp_glimpse_stack(seat);
        bool is_due = seat->thread->state == PP_THREAD_LIVE && glimpse.depth && since < now;
        struct pp_node *node = is_due ? node_of(seat, glimpse) : NULL;
        if (node)
            node->own_ticks += (int64_t)(now - since);
    }
    unlock_sampler(mask);
}

void pp_note_unloading(int change) {
    uint64_t mask = lock_sampler();
    sampler.unloadings += change;
    unlock_sampler(mask);
}
