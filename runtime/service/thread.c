/* Once libc has started a thread, its allocator, mutexes and streams take their slower paths for
   good. So this one is a bare clone, which libc knows nothing of, unless `control` needs it to call
   the allocator. */
#include "service/thread.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/own_thread.h"
#include "control/dumps.h"
#include "control/mailbox.h"
#include "cpu/sampler.h"
#include "paths/thread.h"

#include <errno.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>

enum {
    STACK_SIZE = 128 << 10,
    LARGEST_STACK_SIZE = 1 << 30,
    TLS_MARGIN = 16 << 10,
    LONGEST_SLEEP_NS = 999000000,
    SHORTEST_SLICE_NS = 100000,
};

/* The process exits when this comes to 0, so the service thread is taken out of it. */
extern unsigned libc_thread_count __asm__("__nptl_nthreads") __attribute__((weak));

static PP_PER_RECORDING struct {
    uint32_t lock; /* held to start or end the thread */
    uint32_t parkings, must_end;
    bool has_begun, is_libc_thread, has_failed;
} service;

/* A bare thread's stack and thread-local variables. A forked child inherits them. */
static char *own_memory;
static size_t own_memory_size;

/* Otherwise the kernel would wake it together with the program's timers, or only once the running
   thread had blocked, and samples would miss short bursts of work. */
static void ask_for_prompt_wakeups(void) {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } schedule = {0};
    pp_syscall(SYS_prctl, PR_SET_TIMERSLACK, 1);
    if (pp_syscall(SYS_sched_getattr, 0, &schedule, sizeof schedule, 0) == 0 &&
        schedule.policy == SCHED_OTHER) {
        schedule.slice_ns = SHORTEST_SLICE_NS;
        pp_syscall(SYS_sched_setattr, 0, &schedule, 0);
    }
}

static uint64_t sooner(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static void serve(void) {
    bool has_own_descriptors = pp_syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0;
    pp_syscall(SYS_prctl, PR_SET_NAME, "profplug");
    ask_for_prompt_wakeups();
    pp_publish(&pp_own_thread.tid, (int32_t)pp_syscall(SYS_gettid));
    pp_syscall(SYS_futex, &pp_own_thread.tid, FUTEX_WAKE_PRIVATE, 1);

    while (!pp_load(&service.must_end)) {
        uint32_t mailbox_state = pp_answer_mailbox();
        uint64_t ns = sooner(pp_take_samples(has_own_descriptors), pp_dump_if_due());
        struct timespec sleep = {0, (long)sooner(ns, LONGEST_SLEEP_NS)};
        if (pp_mailbox_bell())
            pp_syscall(SYS_futex, pp_mailbox_bell(), FUTEX_WAIT, mailbox_state, &sleep);
        else
            pp_syscall(SYS_futex, &service.must_end, FUTEX_WAIT_PRIVATE, false, &sleep);
    }
    pp_own_thread.earlier_cpu_ns += pp_thread_cpu_ns(0);
}

static void wake(void) {
    if (pp_mailbox_bell())
        pp_syscall(SYS_futex, pp_mailbox_bell(), FUTEX_WAKE, INT32_MAX);
    else
        pp_syscall(SYS_futex, &service.must_end, FUTEX_WAKE_PRIVATE, 1);
}

static void *run_libc_thread(void *unused) {
    pp_suspend_thread();
    serve();
    pp_shared_add(&libc_thread_count, 1);
    return unused;
}

/* The program's thread-local variables come out of the stack, and may not fit at first. */
static long start_libc_thread(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    int error = EINVAL;
    pp_suspend_thread();
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    for (size_t size = STACK_SIZE; error == EINVAL && size < LARGEST_STACK_SIZE; size *= 4) {
        pthread_attr_setstacksize(&attributes, size + pp_thread_local_reach());
        error = pthread_create(&thread, &attributes, run_libc_thread, NULL);
    }
    pthread_attr_destroy(&attributes);
    pp_resume_thread();
    if (!error)
        pp_shared_add(&libc_thread_count, -1);
    return -error;
}

static void run_bare_thread(void) {
    serve();
    pp_syscall(SYS_exit, 0);
}

/* It calls nothing in libc, so all the thread-local variables that it uses can start as zeros. */
static long start_bare_thread(void) {
    size_t reach = pp_round_up(pp_thread_local_reach() + TLS_MARGIN, pp_page_size);
    if (own_memory)
        pp_unmap_pages(own_memory, own_memory_size);
    own_memory_size = STACK_SIZE + 2 * reach;
    if (!(own_memory = pp_map_pages(own_memory_size)))
        return -ENOMEM;
    void **thread_pointer = (void **)(own_memory + STACK_SIZE + reach);
    *thread_pointer = thread_pointer;
    uint64_t mask = pp_block_signals();
    long result = pp_clone(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                               CLONE_SYSVSEM | CLONE_SETTLS,
                           own_memory + STACK_SIZE, thread_pointer, run_bare_thread);
    pp_restore_signals(mask);
    return result;
}

/* Returns once the thread has let go of the program's descriptors. */
static void start_thread(void) {
    int saved_errno = errno;
    service.must_end = false;
    long result = service.is_libc_thread ? start_libc_thread() : start_bare_thread();
    errno = saved_errno;
    while (result >= 0 && !pp_service_tid())
        pp_syscall(SYS_futex, &pp_own_thread.tid, FUTEX_WAIT_PRIVATE, 0, NULL);
    if (result < 0 && !service.has_failed)
        pp_say("cannot start a thread: ", pp_error_text(result),
               "; CPU time gets no call paths, and there is no control and no automatic dump");
    service.has_failed = result < 0;
}

/* A thread counts for unshare and setns until the kernel has forgotten its id. */
static void end_thread(void) {
    struct timespec moment = {0, 20000};
    pp_publish(&service.must_end, true);
    while (pp_syscall(SYS_tgkill, pp.header->pid, pp_service_tid(), 0) == 0) {
        wake();
        pp_syscall(SYS_nanosleep, &moment, NULL);
    }
    pp_publish(&pp_own_thread.tid, 0);
}

/* libc's own two signals stay open: another thread's setuid waits until all have handled one. */
static uint64_t lock_service(void) {
    uint64_t mask = pp_block_signals();
    pp_restore_signals(~(3ULL << (__SIGRTMIN - 1)));
    pp_lock_word(&service.lock);
    return mask;
}

static void unlock_service(uint64_t mask) {
    pp_unlock_word(&service.lock);
    pp_restore_signals(mask);
}

void pp_call_service(bool libc_is_usable) {
    if (!(pp.tracked & (PP_WORD_CPU | PP_WORD_CONTROL)) && !pp_has_automatic_dumps())
        return;
    if (!pp_recording_path()[0] || pp_local.suspensions)
        return;
    uint64_t mask = lock_service();
    if (!service.has_begun) {
        service.has_begun = true;
        service.is_libc_thread = (pp.tracked & PP_WORD_CONTROL) && libc_is_usable &&
                                 &libc_thread_count && pp_open_mailbox();
        if (!service.parkings)
            start_thread();
    } else {
        wake();
    }
    unlock_service(mask);
}

/* A vfork child has no such thread, though it sees its parent's in memory. */
static bool is_own_service(void) {
    return pp.tracked && pp_syscall(SYS_getpid) == pp.header->pid;
}

void pp_park_service(void) {
    if (!is_own_service())
        return;
    uint64_t mask = lock_service();
    if (!service.parkings++ && pp_service_tid())
        end_thread();
    unlock_service(mask);
}

void pp_unpark_service(void) {
    if (!is_own_service())
        return;
    uint64_t mask = lock_service();
    if (!--service.parkings && service.has_begun)
        start_thread();
    unlock_service(mask);
}

bool pp_service_follows_libc(void) {
    return service.is_libc_thread;
}
