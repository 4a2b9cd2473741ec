/* Does what a thread that the program knows nothing of could disturb. */
#include "../scenarios.h"
#include "burn.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <sys/time.h>

int capset(cap_user_header_t header,
           cap_user_data_t sets); /* in libc, but in none of its headers */

KEEP void work(long us) {
    burn_us(us);
}

static volatile sig_atomic_t profiling_signals;

static void on_profiling_signal(int number) {
    (void)number;
    profiling_signals++;
}

SCENARIO(timers) {
    struct sigaction action;
    struct itimerval timer;
    CHECK(sigaction(SIGPROF, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    CHECK(getitimer(ITIMER_PROF, &timer) == 0 && !timerisset(&timer.it_value));
    for (int i = 0; i < 50; i++) {
        work(1000);
        CHECK(nanosleep(&(struct timespec){0, 1000000}, NULL) == 0);
    }
    signal(SIGPROF, on_profiling_signal);
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 10000}}, NULL) == 0);
    work(50000);
    CHECK(profiling_signals == 1);

    /* A signal that the program blocks waits for it: no other thread takes it. */
    sigset_t user;
    sigemptyset(&user);
    sigaddset(&user, SIGUSR1);
    CHECK(sigprocmask(SIG_BLOCK, &user, NULL) == 0 && kill(getpid(), SIGUSR1) == 0);
    work(10000);
    CHECK(sigtimedwait(&user, NULL, &(struct timespec){0, 0}) == SIGUSR1);
}

SCENARIO(single_threaded) {
    CHECK(__libc_single_threaded);
}

static void say_goodbye(void) {
    CHECK(write(STDOUT_FILENO, "goodbye\n", 8) == 8);
}

KEEP void *last_thread(void *unused) {
    work(20000);
    return unused;
}

SCENARIO(main_leaves_first) {
    atexit(say_goodbye);
    start_thread(last_thread, NULL);
    pthread_exit(NULL);
}

SCENARIO(bare_exit) {
    syscall(SYS_exit, 7);
}

/* ---- Each of these then works, says "ready", and ends with its input. Their number chooses
        between libc's function (0) and syscall (1). ---- */

static void work_and_wait(void) {
    work(100000);
    CHECK(puts("ready") >= 0 && fflush(stdout) == 0);
    while (getchar() != EOF)
        continue;
}

/* In a user namespace of its own, anyone has every capability. */
static void enter_new_namespaces(long is_raw) {
    int flags = CLONE_NEWUSER | CLONE_NEWNS;
    if ((is_raw ? syscall(SYS_unshare, flags) : unshare(flags)) != 0)
        exit(STATUS_DENIED);
}

SCENARIO(new_namespace) {
    enter_new_namespaces(number);
    work_and_wait();
}

/* The kernel refuses this to a thread that shares its working directory with another. */
SCENARIO(join_namespace) {
    enter_new_namespaces(0);
    int mounts = open("/proc/self/ns/mnt", O_RDONLY);
    CHECK((number ? syscall(SYS_setns, mounts, CLONE_NEWNS) : setns(mounts, CLONE_NEWNS)) == 0);
    work_and_wait();
}

SCENARIO(drop_capabilities) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    enter_new_namespaces(0);
    CHECK((number ? syscall(SYS_capset, &header, none) : capset(&header, none)) == 0);
    work_and_wait();
}

SCENARIO(drop_root) {
    if ((number ? syscall(SYS_setresuid, -1, 65534, -1) : seteuid(65534)) != 0)
        exit(STATUS_DENIED);
    work_and_wait();
}
