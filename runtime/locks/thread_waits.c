/* Waits for another thread to end, or to finish an initialiser. They are shown in the thread's
   record, where a reader looks for cycles through them. */
#include "locks/unrecorded.h"
#include "paths/thread_counts.h"
#include "wall/details.h"
#include "wall/waits.h"

#include <sys/single_threaded.h>

static bool is_watched(void) {
    return (pp.tracked & PP_WORD_LOCK) && pp_thread_records();
}

/* CALLER is null where a wait is too unlikely to be worth a path. */
static void begin_wait(struct pp_open_wait wait, const struct pp_caller *caller,
                       struct pp_open_wait *outer) {
    if (caller) {
        wait.node = pp_ref_to(pp_node_of(caller));
        pp_record_unrecorded_holds();
    }
    wait.since = pp_now();
    pp_open_wait(&wait, outer);
}

/* ---- Joins ---- */

/* A pthread_t lies at the same distance from its thread pointer in every thread. */
static long join(const struct pp_call *call, bool is_timed) {
    if (!is_watched())
        return pp_pass_on(call);
    struct pp_open_wait outer;
    uintptr_t target = pp_thread_pointer() + ((pthread_t)call->arguments[0] - pthread_self());
    begin_wait((struct pp_open_wait){.subject = target,
                                     .cause = PP_CAUSE_JOIN,
                                     .awaits = PP_AWAITS_THREAD,
                                     .is_timed = is_timed},
               call->caller, &outer);
    long result = pp_pass_on(call);
    pp_close_wait(&outer, pp_now());
    return result;
}

static long join_for_ever(const struct pp_call *call) {
    return join(call, false);
}

static long join_until(const struct pp_call *call) {
    return join(call, true);
}

PP_DEFINE_WRAPPER(pthread_join, pp_claim_thread(join_for_ever, &call))
PP_DEFINE_WRAPPER(pthread_timedjoin_np, pp_claim_thread(c ? join_until : join_for_ever, &call))
PP_DEFINE_WRAPPER(pthread_clockjoin_np, pp_claim_thread(d ? join_until : join_for_ever, &call))
PP_DEFINE_WRAPPER(thrd_join, pp_claim_thread(join_for_ever, &call))

/* ---- Initialisers ---- */

static void forget_initializer(struct pp_thread *thread, uint64_t address) {
    for (size_t i = 0; i < PP_MOST_INITIALIZERS; i++) {
        uint64_t expected = address;
        if (pp_load(&thread->initializing[i]) == address)
            __atomic_compare_exchange_n(&thread->initializing[i], &expected, 0, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    }
}

/* If the list is full, its last element is overwritten. A hang on that initialiser is then reported
   without the thread that runs it. */
static void note_initializer(uint64_t address) {
    uint64_t *place = pp_local.thread->initializing;
    while (*place && place < &pp_local.thread->initializing[PP_MOST_INITIALIZERS - 1])
        place++;
    pp_publish(place, address);
}

struct once_call {
    void (*routine)(void);
    uint64_t address;
    struct pp_open_wait outer;
    bool has_run;
};

static __thread struct once_call *current_once;

/* The calling thread is about to run the routine. An earlier try may have ended in an exception,
   which the runtime does not see, so other threads' claims are cleared first. */
__attribute__((noinline)) static void take_once(struct once_call *once) {
    once->has_run = true;
    pp_close_wait(&once->outer, pp_now());
    for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next)
        forget_initializer(seat->thread, once->address);
    if (pp_local.seat)
        note_initializer(once->address);
}

/* libc calls this in the one thread that is to run the routine. It leaves no frame. */
static void run_once_routine(void) {
    struct once_call *once = current_once;
    take_once(once);
    once->routine();
}

enum { ONCE_UNDER_WAY = 1, ONCE_DONE = 2 }; /* glibc's bits */

__attribute__((noinline)) static long run_once(pp_real_function *real, const int *state,
                                               void (*routine)(void)) {
    if (!is_watched())
        return real((long)state, routine);
    struct once_call once = {routine, (uintptr_t)state, .has_run = false};
    struct once_call *interrupted = current_once;
    begin_wait((struct pp_open_wait){.subject = once.address,
                                     .detail = pp_detail("once"),
                                     .cause = PP_CAUSE_LOCK,
                                     .awaits = PP_AWAITS_ONCE},
               pp_load(state) & ONCE_UNDER_WAY ? &PP_CALLER : NULL, &once.outer);
    current_once = &once;
    long result = real((long)state, run_once_routine);
    current_once = interrupted;
    if (!once.has_run)
        pp_close_wait(&once.outer, pp_now());
    else if (pp_local.seat)
        forget_initializer(pp_local.thread, once.address);
    return result;
}

PP_WRAPPER long __wrap_pthread_once(const int *state, void (*routine)(void)) {
    pp_real_function *real = pp_real[PP_CALL_pthread_once];
    return pp_load(state) & ONCE_DONE ? real((long)state, routine) : run_once(real, state, routine);
}

PP_WRAPPER long __wrap_call_once(const int *state, void (*routine)(void)) {
    pp_real_function *real = pp_real[PP_CALL_call_once];
    return pp_load(state) & ONCE_DONE ? real((long)state, routine) : run_once(real, state, routine);
}

static bool is_own_initializer(uint64_t address) {
    for (size_t i = 0; i < PP_MOST_INITIALIZERS; i++)
        if (pp_local.thread->initializing[i] == address)
            return true;
    return false;
}

/* The guard's second byte is set while some thread runs the initialiser. If that is this one, and
   there is no other, libstdc++ throws where it would otherwise wait for ever. */
static long acquire_guard(const struct pp_call *call) {
    const char *guard = (const char *)call->arguments[0];
    if (!is_watched() || (__libc_single_threaded && is_own_initializer((uintptr_t)guard)))
        return pp_pass_on(call);
    struct pp_open_wait outer;
    begin_wait((struct pp_open_wait){.subject = (uintptr_t)guard,
                                     .detail = pp_detail("static initialiser"),
                                     .cause = PP_CAUSE_LOCK,
                                     .awaits = PP_AWAITS_INITIALIZER},
               pp_load(&guard[1]) ? call->caller : NULL, &outer);
    long result = pp_pass_on(call);
    pp_close_wait(&outer, pp_now());
    if ((int)result && pp_local.seat)
        note_initializer((uintptr_t)guard);
    return result;
}

static long release_guard(const struct pp_call *call) {
    if (pp_local.seat)
        forget_initializer(pp_local.thread, (uint64_t)call->arguments[0]);
    return pp_pass_on(call);
}

PP_DEFINE_WRAPPER(__cxa_guard_acquire, acquire_guard(&call))
PP_DEFINE_WRAPPER(__cxa_guard_release, release_guard(&call))
PP_DEFINE_WRAPPER(__cxa_guard_abort, release_guard(&call))
