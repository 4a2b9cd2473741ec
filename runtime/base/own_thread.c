#include "base/own_thread.h"

#include "base/clock.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/stat.h>

PP_PER_RECORDING struct pp_own_thread pp_own_thread;

void pp_wake_own_thread(void) {
    uint32_t *bell = pp_load(&pp_own_thread.bell);
    if (bell)
        pp_syscall(SYS_futex, bell, FUTEX_WAKE, INT32_MAX);
}

void pp_call_own_thread(void) {
    enum { MOST_TRIES = 2000 };
    struct timespec moment = {0, 20000};
    uint32_t call = __atomic_add_fetch(&pp_own_thread.calls, 1, __ATOMIC_SEQ_CST);
    for (int tries = 0; tries < MOST_TRIES && pp_service_tid() &&
                        (int32_t)(pp_load(&pp_own_thread.answered) - call) < 0;
         tries++) {
        pp_wake_own_thread();
        pp_syscall(SYS_nanosleep, &moment, NULL);
    }
}

bool pp_rest_own_thread(uint64_t ns) {
    uint64_t until_ns = pp_monotonic_ns() + ns;
    __atomic_store_n(&pp_own_thread.rest_until_ns, until_ns, __ATOMIC_SEQ_CST);
    bool would_wake = __atomic_load_n(&pp_own_thread.wakes_at_ns, __ATOMIC_SEQ_CST) < until_ns;
    if (would_wake)
        pp_call_own_thread();
    return would_wake;
}

void pp_end_rest_of_own_thread(bool was_woken) {
    pp_publish(&pp_own_thread.rest_until_ns, 0);
    if (was_woken)
        pp_call_own_thread();
}

uint64_t pp_program_cpu_ns(void) {
    uint64_t process_ns = pp_process_cpu_ns();
    int32_t tid = pp_service_tid();
    uint64_t own_ns = pp_own_thread.earlier_cpu_ns + (tid ? pp_thread_cpu_ns(tid, PP_RUN_TIME) : 0);
    return process_ns > own_ns ? process_ns - own_ns : 0;
}

bool pp_is_only_thread(void) {
    struct stat tasks = {0};
    return pp_syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) == 0 &&
           tasks.st_nlink == (pp_service_tid() ? 4 : 3);
}
