/* A filter is read before the kernel gets it. If it forbids a call that recording needs, recording
   stops while that can still be done cleanly; so does sampling. Any other call that it forbids just
   fails. */
#include "process/seccomp.h"

#include "base/blind_spots.h"
#include "base/filters.h"
#include "base/message.h"
#include "base/recording.h"
#include "control/counting.h"
#include "process/stop.h"
#include "service/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

/* A filter cannot look behind a pointer, so 1 serves for any pointer argument. */
static const struct pp_needed_call for_any_word[] = {
    PP_NEED(rt_sigprocmask, SIG_SETMASK, 1, 1, 8),
    PP_NEED(rt_sigprocmask, SIG_BLOCK, 1, 0, 8),
    PP_NEED(futex, 1, FUTEX_WAIT_PRIVATE),
    PP_NEED(futex, 1, FUTEX_WAKE_PRIVATE),
    PP_NEED(mmap, 0, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1),
    PP_NEED(munmap, 1, 1),
    PP_NEED(mremap, 1, 1, 1),
    PP_NEED(madvise, 1, 1, MADV_POPULATE_WRITE),
    PP_NEED(getpid, 0),
    PP_NEED(gettid, 0),
    PP_NEED(clock_gettime, CLOCK_MONOTONIC, 1),
    PP_NEED(close, 3),
    {0},
};

static const struct pp_needed_call for_descriptors[] = {
    PP_NEED(fcntl, 3, F_GETFD),
    PP_NEED(getdents64, 3, 1, 1),
    {0},
};

static const struct pp_needed_call for_samples[] = {
    PP_NEED(rt_sigreturn, 0),
    PP_NEED(rt_sigaction, __SIGRTMIN + 1, 1, 0, 8),
    PP_NEED(sigaltstack, 1),
    PP_NEED(clock_gettime, CLOCK_PROCESS_CPUTIME_ID, 1),
    PP_NEED_TO_TRY(timer_create, -1, 1, 1),
    PP_NEED(timer_settime, 0, 0, 1),
    PP_NEED(timer_delete, 0),
    {0},
};

static const char *first_forbidden(const struct pp_filter *filter) {
    const char *name = pp_first_forbidden(filter, for_any_word);
    if (!name && (pp.tracked & PP_WORD_FD))
        name = pp_first_forbidden(filter, for_descriptors);
    return name;
}

static void give_up_sampling(const char *forbidden) {
    pp_add_blind_spot(PP_BLIND_FILTER, PP_WORD_CPU | PP_WORD_WALL | PP_WORD_SLOW);
    if (!(pp.counting & PP_WORD_CPU))
        return;
    pp_say("the program's seccomp filter forbids ", forbidden, "; CPU time is no longer sampled");
    pp_count_words(pp_asked_words());
}

/* A vfork child's filter is not its parent's, whose memory it shares. */
static bool confines_own_process(void) {
    return pp.tracked && pp_is_recorded_process();
}

/* Whether the kernel would refuse any filter from this caller. It checks that before it reads the
   filter, so an empty one is a safe test. */
static bool is_denied(struct pp_call *call, int program_argument) {
    static const struct sock_fprog no_code = {1, NULL};
    int error = errno;
    long program = call->arguments[program_argument];
    call->arguments[program_argument] = (long)&no_code;
    bool is_denied = (int)pp_pass_on(call) < 0 && errno == EACCES;
    call->arguments[program_argument] = program;
    errno = error;
    return is_denied;
}

static long install_filter(struct pp_call *call, int program_argument) {
    if (!confines_own_process() || is_denied(call, program_argument))
        return pp_pass_on(call);
    bool has_no_room = false;
    struct pp_filter *filter =
        pp_copy_filter((const struct sock_fprog *)call->arguments[program_argument], &has_no_room);
    const char *forbidden = filter ? first_forbidden(filter) : has_no_room ? "mmap" : NULL;
    if (forbidden)
        pp_stop_recording(PP_BLIND_FILTER, forbidden);
    if (forbidden || !filter)
        return pp_pass_on(call);

    pp_reserve_room();
    pp_park_service();
    pp_fit_service_to(filter);
    if ((forbidden = pp_first_forbidden(filter, for_samples)))
        give_up_sampling(forbidden);
    pp_obey_filter(filter);
    long result = pp_pass_on(call);
    if ((int)result < 0)
        pp_publish(&filter->is_installed, false);
    pp_unpark_service();
    return result;
}

/* Strict mode forbids nearly every system call, and reading the TSC too, so recording stops. The
   kernel refuses that mode once a filter is installed. */
static long enter_strict_mode(const struct pp_call *call) {
    if (confines_own_process() && pp_syscall(SYS_prctl, PR_GET_SECCOMP) != SECCOMP_MODE_FILTER)
        pp_stop_recording(PP_BLIND_FILTER, "strict mode");
    return pp_pass_on(call);
}

/* prctl's own arguments start at FIRST. */
static long confine_by_prctl(struct pp_call *call, int first) {
    if (call->arguments[first + 1] == SECCOMP_MODE_FILTER)
        return install_filter(call, first + 2);
    return call->arguments[first + 1] == SECCOMP_MODE_STRICT ? enter_strict_mode(call)
                                                             : pp_pass_on(call);
}

/* libseccomp asks for strict mode with a flag, to learn from the error that the call exists. */
long pp_confine_by_syscall(struct pp_call *call) {
    const long *a = call->arguments;
    if (a[0] == SYS_prctl)
        return confine_by_prctl(call, 1);
    if ((int)a[1] == SECCOMP_SET_MODE_FILTER)
        return install_filter(call, 3);
    bool is_strict = (int)a[1] == SECCOMP_SET_MODE_STRICT && !(int)a[2] && !a[3];
    return is_strict ? enter_strict_mode(call) : pp_pass_on(call);
}

long pp_confine_by_prctl(struct pp_call *call) {
    return confine_by_prctl(call, 0);
}
