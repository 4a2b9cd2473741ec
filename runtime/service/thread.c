#include "service/thread.h"

#include "base/clock.h"
#include "base/filters.h"
#include "base/message.h"
#include "base/own_thread.h"
#include "code/wrappers.h"
#include "control/dumps.h"
#include "control/mailbox.h"
#include "cpu/sample_signal.h"
#include "paths/thread.h"
#include "wall/observer.h"

#include <errno.h>
#include <link.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum {
    STACK_SIZE = 128 << 10,
    LARGEST_STACK_SIZE = 1 << 30,
    THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SYSVSEM | CLONE_SIGHAND |
                   CLONE_THREAD | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID,
};

#define WITHOUT_THREAD                                                                             \
    "; there is no control, no automatic dump, and `wall` sees only wrapped waits"

/* The first are libc's, to start and end a thread. */
static const struct pp_needed_call needed_calls[] = {
    PP_NEED_TO_TRY(clone3, 1, sizeof(struct clone_args)),
    PP_NEED_TO_TRY(clone, THREAD_FLAGS, 1, 1, 1, 1),
    PP_NEED_TO_TRY(mmap, 0, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1),
    PP_NEED_TO_TRY(mprotect, 1, 1, PROT_READ | PROT_WRITE),
    PP_NEED_TO_TRY(madvise, 1, 1, MADV_DONTNEED),
    PP_NEED_TO_TRY(brk, 1),
    PP_NEED_TO_TRY(set_robust_list, 1, 1),
    PP_NEED(rt_sigprocmask, SIG_UNBLOCK, 1, 0, 8),
    PP_NEED(rseq, 1, 32),
    PP_NEED(exit, 0),
    PP_NEED(futex, 1, FUTEX_WAIT),
    PP_NEED(futex, 1, FUTEX_WAKE),
    PP_NEED(close_range, 0, ~0U, CLOSE_RANGE_UNSHARE),
    PP_NEED(tgkill, 1, 1, 0),
    {0},
};

static size_t thread_local_size;
static pp_real_function *create;

/* Set if one of the program's seccomp filters forbids the thread. Forked children keep it, as they
   do the filter. */
static bool is_forbidden;

static PP_PER_RECORDING struct {
    uint32_t lock; /* held to start or end the thread */
    uint32_t parkings, must_end;
    int32_t live_threads; /* of the program's, as far as they are known */
    bool is_possible, is_wanted, has_failed;
} service;

static uint64_t sooner(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Returns how long to sleep. With nothing due that is long, because each wait on the mailbox makes
   the kernel write that page of the recording to disk again. */
static uint64_t do_due_work(void) {
    const uint64_t longest_sleep_ns = 3600ULL * PP_NS_PER_SECOND;
    uint64_t now_ns = pp_monotonic_ns();
    uint64_t rest_until_ns = pp_load(&pp_own_thread.rest_until_ns);
    if (now_ns < rest_until_ns)
        return rest_until_ns - now_ns;
    return sooner(sooner(pp_dump_if_due(), pp_observe_if_due()), longest_sleep_ns);
}

static void *serve(void *unused) {
    pp_suspend_thread();
    pp_own_thread.has_own_descriptors =
        pp_syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0;
    pp_syscall(SYS_prctl, PR_SET_NAME, "profplug");
    pp_publish(&pp_own_thread.tid, (int32_t)pp_syscall(SYS_gettid));
    pp_syscall(SYS_futex, &pp_own_thread.tid, FUTEX_WAKE_PRIVATE, 1);

    while (!pp_load(&service.must_end)) {
        uint32_t mailbox_state = pp_answer_mailbox();
        uint32_t *bell = pp_mailbox_bell() ? pp_mailbox_bell() : &service.must_end;
        pp_publish(&pp_own_thread.bell, bell);
        uint32_t calls = pp_load(&pp_own_thread.calls);
        uint64_t sleep_ns = do_due_work();
        pp_publish(&pp_own_thread.wakes_at_ns, pp_monotonic_ns() + sleep_ns);
        pp_publish(&pp_own_thread.answered, calls);
        struct timespec sleep = pp_timespec_of(sleep_ns);
        pp_syscall(SYS_futex, bell, FUTEX_WAIT, pp_mailbox_bell() ? mailbox_state : false, &sleep);
        __atomic_store_n(&pp_own_thread.wakes_at_ns, 0, __ATOMIC_SEQ_CST);
    }
    pp_own_thread.earlier_cpu_ns += pp_thread_cpu_ns(0, PP_RUN_TIME);
    return unused;
}

static int add_thread_local_size(struct dl_phdr_info *object, size_t size, void *total) {
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += object->dlpi_phdr[i].p_memsz;
    return 0;
}

/* The program's thread-local variables come out of the stack, and may not fit at first. A
   sanitizer is not told of the thread, since it would miss it in every forked child. */
static long create_thread(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    int error = EINVAL;
    pp_suspend_thread();
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    for (size_t size = STACK_SIZE + thread_local_size; error == EINVAL && size < LARGEST_STACK_SIZE;
         size *= 4) {
        pthread_attr_setstacksize(&attributes, size);
        error = (int)create((long)&thread, &attributes, serve, NULL);
    }
    pthread_attr_destroy(&attributes);
    pp_resume_thread();
    pp_reclaim_sample_signal();
    return -error;
}

/* Returns once the thread has let go of the program's descriptors. */
static void start_thread(void) {
    int saved_errno = errno;
    service.must_end = false;
    long result = create_thread();
    errno = saved_errno;
    while (result >= 0 && !pp_service_tid())
        pp_syscall(SYS_futex, &pp_own_thread.tid, FUTEX_WAIT_PRIVATE, 0, NULL);
    if (result < 0 && !service.has_failed)
        pp_say("cannot start a thread: ", pp_error_text(result), WITHOUT_THREAD);
    service.has_failed = result < 0;
}

/* A thread counts for unshare and setns until the kernel has forgotten its id. */
static void end_thread(void) {
    struct timespec moment = {0, 20000};
    pp_publish(&service.must_end, true);
    while (pp_syscall(SYS_tgkill, pp.header->pid, pp_service_tid(), 0) == 0) {
        pp_wake_own_thread();
        pp_syscall(SYS_nanosleep, &moment, NULL);
    }
    pp_publish(&pp_own_thread.tid, 0);
}

/* libc's own two signals stay open: another thread's setuid waits until all have handled one. */
static uint64_t lock_service(void) {
    pp_count_busy_threads(1);
    uint64_t mask = pp_block_signals();
    pp_restore_signals(~(3ULL << (__SIGRTMIN - 1)));
    pp_lock_word(&service.lock);
    return mask;
}

static void unlock_service(uint64_t mask) {
    pp_unlock_word(&service.lock);
    pp_restore_signals(mask);
    pp_count_busy_threads(-1);
}

/* A vfork child has no such thread, though it sees its parent's in memory. */
static bool is_own_service(void) {
    return service.is_possible && pp_is_recorded_process();
}

/* Starts or ends the thread as needed. It must end with the last of the program's threads, or it
   would keep the process alive. */
static void start_or_end(void) {
    bool must_run = service.is_wanted && !is_forbidden && !service.parkings &&
                    pp_load(&service.live_threads) > 0;
    if (must_run && !pp_service_tid())
        start_thread();
    else if (!must_run && pp_service_tid())
        end_thread();
}

static void change_parkings(int change) {
    if (!is_own_service())
        return;
    uint64_t mask = lock_service();
    service.parkings += (uint32_t)change;
    start_or_end();
    unlock_service(mask);
}

void pp_park_service(void) {
    change_parkings(1);
}

void pp_unpark_service(void) {
    change_parkings(-1);
}

/* If a filter killed the program's last thread, this one would keep the process alive. */
void pp_fit_service_to(const struct pp_filter *filter) {
    const char *name = pp_first_forbidden(filter, needed_calls);
    if (is_forbidden || (!name && !pp_filter_kills_threads(filter)))
        return;
    if (service.is_wanted)
        pp_say("the program's seccomp filter ", name ? "forbids " : "may kill single threads",
               name ? name : "", WITHOUT_THREAD);
    pp_publish(&is_forbidden, true);
    pp_publish(&pp.header->mailbox, 0);
}

void pp_call_service(void) {
    if ((!(pp.tracked & (PP_WORD_CONTROL | PP_WORD_WALL)) && !pp_has_automatic_dumps()) ||
        !is_own_service() || pp_local.suspensions)
        return;
    uint64_t mask = lock_service();
    if (!service.is_wanted && !is_forbidden && (pp.tracked & PP_WORD_CONTROL))
        pp_open_mailbox();
    service.is_wanted = true;
    pp_call_own_thread();
    start_or_end();
    unlock_service(mask);
}

void pp_begin_service(bool libc_is_usable) {
    if (!create) { /* only once, since another thread may have had the loader's lock at a fork */
        dl_iterate_phdr(add_thread_local_size, &thread_local_size);
        create = pp_in_libc(PP_CALL_pthread_create);
    }
    service.is_possible = libc_is_usable && pp_recording_path()[0];
    pp_shared_add(&service.live_threads, 1); /* a fork handler may have started others */
    pp_local.is_counted_live = true;
    pp_call_service();
}

void pp_count_live_threads(int change) {
    int32_t count = pp_shared_add(&service.live_threads, change);
    if (service.is_wanted && (count == 0 || count == change))
        change_parkings(0);
}

void pp_keep_service_for_thread(void) {
    if (pp_local.is_counted_live || !pp_thread_records())
        return;
    pp_local.is_counted_live = true;
    pp_count_live_threads(1);
}
