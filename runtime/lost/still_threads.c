/* Each thread is sent the signal that no program can block, and waits in its handler. */
#include "lost/still_threads.h"

#include "base/blind_spots.h"
#include "base/clock.h"
#include "base/own_thread.h"
#include "base/proc.h"
#include "base/text.h"
#include "cpu/sample_signal.h"

#include <errno.h>
#include <linux/futex.h>
#include <time.h>

enum {
    RED_ZONE = 128,
    PATIENCE_NS = 2000000000, /* how long to wait for one more thread to stop */
    LONGEST_EXIT_SECONDS = 10,
};

struct holding {
    struct pp_still_thread thread;
    int32_t tid;
};

static PP_PER_RECORDING struct pp_still_thread *held;
static PP_PER_RECORDING uint32_t is_released;
static PP_PER_RECORDING struct pp_map signalled, stopped; /* sets of tids */

static void stand_still(ucontext_t *context) {
    struct holding self = {{&pp_local.start, pp_register_in(context, PP_SP_REGISTER) - RED_ZONE,
                            context, sizeof *context, pp_load(&held)},
                           (int32_t)pp_syscall(SYS_gettid)};
    if (pp_load(&is_released))
        return;
    while (!__atomic_compare_exchange_n(&held, &self.thread.next, &self.thread, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    while (!pp_load(&is_released))
        pp_syscall(SYS_futex, &is_released, FUTEX_WAIT_PRIVATE, false, NULL);
    /* If the signal interrupted a system call, the program must not see that EINTR. So the thread
       sleeps here until the process is gone. */
    if ((long)pp_register_in(context, 0) == -EINTR)
        pp_syscall(SYS_nanosleep, &(struct timespec){.tv_sec = LONGEST_EXIT_SECONDS}, NULL);
}

static bool add_to(struct pp_map *set, int32_t tid) {
    pp_enter_critical();
    bool has_room = pp_map_reserve(set);
    if (has_room)
        pp_map_put(set, (uint64_t)tid, set);
    pp_leave_critical();
    return has_room;
}

/* Whether the thread can never run the program's code: a first thread that has ended, or one of
   io_uring's kernel workers. */
static bool runs_no_code(int32_t entry) {
    char status[128];
    if (!pp_read_thread_file(entry, "status", status, sizeof status))
        return false;
    for (const char *at = status; *at; at++)
        if (pp_starts_with(at, "\nState:\tZ"))
            return true;
    return pp_starts_with(status, "Name:\tiou-");
}

static void send_signal(int32_t tid) {
    siginfo_t info;
    pp_zero(&info, sizeof info);
    info.si_signo = PP_SAMPLE_SIGNAL;
    info.si_code = SI_QUEUE;
    pp_syscall(SYS_rt_tgsigqueueinfo, pp.header->pid, tid, PP_SAMPLE_SIGNAL, &info);
}

/* Returns how many may still be running, or a negated errno. */
static long signal_running_threads(void) {
    struct pp_numbered_entries tasks;
    long running = pp_open_numbered_entries(&tasks, "/proc/self/task");
    if (running < 0)
        return running;
    running = 0;
    int32_t own_tid = (int32_t)pp_syscall(SYS_gettid);
    for (int32_t entry = 0; pp_next_numbered_entry(&tasks, &entry);) {
        int32_t tid = pp_tid_of_entry(entry);
        if (tid == own_tid || tid == pp_service_tid() || pp_map_get(&stopped, (uint64_t)tid))
            continue;
        if (pp_map_get(&signalled, (uint64_t)tid)) {
            running += !runs_no_code(entry);
            continue;
        }
        running++;
        if (tid && add_to(&signalled, tid)) {
            pp_claim_queued_signal(stand_still);
            send_signal(tid);
        }
    }
    return running;
}

enum pp_search pp_hold_other_threads(struct pp_still_thread **threads) {
    *threads = NULL;
    if (pp_is_only_thread())
        return PP_SEARCHED;
    if (pp_words_hindered_by(PP_BLIND_FILTER) & PP_WORD_CPU) /* it may forbid handlers */
        return PP_SEARCH_LACKED_THREAD;
    for (uint64_t progress = pp_monotonic_ns(); pp_monotonic_ns() - progress < PATIENCE_NS;) {
        struct pp_still_thread *newest = pp_load(&held);
        for (struct pp_still_thread *thread = newest; thread != *threads; thread = thread->next) {
            add_to(&stopped, ((const struct holding *)thread)->tid);
            progress = pp_monotonic_ns();
        }
        *threads = newest;
        long running = signal_running_threads();
        if (running <= 0)
            return running ? PP_SEARCH_LACKED_PROC : PP_SEARCHED;
        pp_syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 200000}, NULL);
    }
    return PP_SEARCH_LACKED_THREAD;
}

void pp_release_other_threads(void) {
    pp_publish(&is_released, true);
    pp_syscall(SYS_futex, &is_released, FUTEX_WAKE_PRIVATE, INT32_MAX);
}
