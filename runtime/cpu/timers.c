#include "cpu/timers.h"

#include "base/clock.h"
#include "base/proc.h"
#include "cpu/sample_signal.h"

#include <signal.h>
#include <time.h>

enum { SOON_NS = 1000 };

long pp_create_timer(int32_t tid, enum pp_timer_kind kind) {
    struct sigevent event = {.sigev_value.sival_int = kind,
                             .sigev_signo = PP_SAMPLE_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID,
                             ._sigev_un._tid = tid};
    int32_t timer = 0;
    long result = pp_syscall(SYS_timer_create, pp_thread_clock(tid, PP_RUN_TIME), &event, &timer);
    return result < 0 ? result : timer;
}

void pp_set_timer(int32_t timer, uint64_t first_ns, uint64_t period_ns) {
    struct itimerspec setting = {pp_timespec_of(period_ns), pp_timespec_of(first_ns)};
    pp_syscall(SYS_timer_settime, timer, 0, &setting, NULL);
}

void pp_delete_timer(int32_t timer) {
    pp_syscall(SYS_timer_delete, timer);
}

void pp_sample_threads_once(bool (*is_wanted)(int32_t tid)) {
    struct pp_numbered_entries threads;
    if (pp_open_numbered_entries(&threads, "/proc/self/task") < 0)
        return;
    for (int32_t entry = 0; pp_next_numbered_entry(&threads, &entry);) {
        int32_t tid = pp_tid_of_entry(entry);
        long timer = tid && is_wanted(tid) ? pp_create_timer(tid, PP_SINGLE_TIMER) : -1;
        if (timer >= 0)
            pp_set_timer((int32_t)timer, SOON_NS, 0);
    }
}
