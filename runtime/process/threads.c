#include "process/threads.h"

#include "base/clock.h"
#include "base/text.h"
#include "code/wrappers.h"
#include "control/subsystems.h"
#include "locks/held.h"
#include "paths/sites.h"
#include "probes/shadow.h"
#include "service/thread.h"
#include "wall/waits.h"

#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <threads.h>

enum {
    /* This many finished threads keep their own figures before a seat is reused by a thread that
       was started alike. Past twice as many, any thread may reuse one. */
    VACANT_SEATS_KEPT = 64,
    /* For later keys, pthread_setspecific allocates. */
    KEYS_STORED_IN_PLACE = 32,
};

static PP_PER_RECORDING struct pp_seat *oldest_vacant, *newest_vacant;
static PP_PER_RECORDING size_t vacant_count;

static pthread_key_t ending_key;
static bool has_ending_key;

void pp_note_thread_name(void) {
    if (pp_local.thread)
        pp_syscall(SYS_prctl, PR_GET_NAME, pp_local.thread->name);
}

static void vacate(struct pp_seat *seat) {
    pp_enter_critical();
    seat->thread->ended = pp_now();
    pp_publish(&seat->thread->state, PP_THREAD_FINISHED);
    seat->next_vacant = NULL;
    *(oldest_vacant ? &newest_vacant->next_vacant : &oldest_vacant) = seat;
    newest_vacant = seat;
    vacant_count++;
    pp_leave_critical();
}

/* The destructor of a pthread key. It sets the key again until the last round, so as to run after
   the program's own destructors. One of those may still come later, so the seat is not reused while
   its thread exists. */
static void on_thread_end(void *value) {
    uintptr_t round = (uintptr_t)value;
    if (!pp_local.seat || !pp.tracked)
        return;
    pp_leave_frames(0); /* those that pthread_exit or a cancellation left */
    pp_abandon_wait();
    if (round < TSS_DTOR_ITERATIONS)
        pthread_setspecific(ending_key, (void *)(round + 1));
    else
        pp_end_thread();
}

void pp_end_thread(void) {
    if (!pp_local.seat || !pp.tracked)
        return;
    pp_note_thread_name();
    pp_tell_subsystems_in_reverse(end_thread, pp_local.seat);
    vacate(pp_local.seat);
    if (pp_local.is_counted_live)
        pp_count_live_threads(-1);
}

void pp_start_threads(void) {
    has_ending_key = pthread_key_create(&ending_key, on_thread_end) == 0;
}

/* A thread that cannot be given the key is never seen to end. */
PP_ALIGNS_STACK static void watch_for_end(bool may_allocate) {
    if (has_ending_key && (ending_key < KEYS_STORED_IN_PLACE || may_allocate))
        pthread_setspecific(ending_key, (void *)1);
}

static struct pp_seat *take_vacant_seat(uint64_t origin) {
    struct pp_seat *before = NULL;
    struct pp_seat *seat =
        vacant_count > VACANT_SEATS_KEPT || pp_recording_is_full() ? oldest_vacant : NULL;
    for (; seat; before = seat, seat = seat->next_vacant) {
        bool suits = seat->origin == origin || vacant_count > 2 * (size_t)VACANT_SEATS_KEPT;
        int32_t tid = seat->thread->tid;
        if (suits &&
            (tid == pp_local.tid || pp_syscall(SYS_tgkill, pp.header->pid, tid, 0) == -ESRCH))
            break;
    }
    if (seat) {
        *(before ? &before->next_vacant : &oldest_vacant) = seat->next_vacant;
        newest_vacant = seat == newest_vacant ? before : newest_vacant;
        vacant_count--;
    }
    return seat;
}

static struct pp_seat *make_seat(void) {
    struct pp_seat *seat = pp_recording_is_full() ? NULL : pp_allocate(sizeof *seat);
    if (!seat || !(seat->thread = pp_begin_record(sizeof *seat->thread)))
        return NULL;
    seat->thread->state = PP_THREAD_FINISHED;
    pp_finish(seat->thread, PP_THREAD);
    if (!pp_plant_tree(&seat->tree, seat->thread) || !pp_grow_held(seat) ||
        !(seat->walk = pp_allocate(sizeof *seat->walk)))
        return NULL;
    seat->next = pp_seats;
    pp_publish(&pp_seats, seat);
    return seat;
}

static void occupy(struct pp_seat *seat, uint64_t origin) {
    struct pp_thread *thread = seat->thread;
    seat->start_routine = pp_local.start.routine;
    seat->start = &pp_local.start;
    seat->origin = origin;
    thread->tid = pp_local.tid;
    thread->thread_count++;
    thread->started = thread->timed_until = pp_now();
    thread->ended = 0;
    thread->awaited = thread->last_node = 0;
    thread->wait.since = 0;
    thread->tid_before_fork = pp_local.tid_before_fork;
    thread->creator = pp_ref_of(pp_local.start.creator);
    thread->thread_pointer = pp_thread_pointer();
    pp_zero(thread->initializing, sizeof thread->initializing);
    thread->start = seat->start_routine ? pp_site_at(seat->start_routine, PP_TAIL_CALLER) : 0;
    pp_use_seat(seat);
    pp_note_thread_name();
    pp_tell_subsystems(begin_thread, seat);
    pp_publish(&thread->state, PP_THREAD_LIVE);
}

bool pp_seat_thread(bool may_allocate) {
    if (pp_local.suspensions || pp_local.was_refused || !pp.tracked)
        return false;
    bool is_new = false;
    pp_enter_critical();
    if (!pp_local.seat) {
        pp_local.tid = (int32_t)pp_syscall(SYS_gettid);
        const struct pp_node *creator = pp_local.start.creator;
        uint64_t origin =
            pp_hash_number(creator ? pp_path_hash(creator) : 0, pp_local.start.routine);
        struct pp_seat *seat = take_vacant_seat(origin);
        is_new = seat || (seat = make_seat());
        if (is_new)
            occupy(seat, origin);
        pp_local.was_refused = !is_new;
        pp_lose(PP_LOSS_THREADS, !is_new);
    }
    pp_leave_critical();
    if (is_new)
        watch_for_end(may_allocate);
    return pp_local.seat;
}

PP_WRAPPER int __wrap_pthread_setname_np(pthread_t target, const char *name) {
    int result = (int)pp_real[PP_CALL_pthread_setname_np]((long)target, name);
    if (result != 0 || !pp.tracked || pp_local.suspensions)
        return result;
    /* A pthread_t lies at the same distance from its thread pointer in every thread. */
    uintptr_t thread_pointer = pp_thread_pointer() + (target - pthread_self());
    for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next) {
        if (seat->thread->thread_pointer == thread_pointer &&
            seat->thread->state == PP_THREAD_LIVE) {
            struct pp_text text = pp_text_in(seat->thread->name, sizeof seat->thread->name);
            pp_append(&text, name);
            break;
        }
    }
    return result;
}
