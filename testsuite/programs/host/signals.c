/* The program's own signals, where they meet the one that CPU samples come by. Each scenario ends
   in silence, with status 0. */
#include "scenarios.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

static volatile sig_atomic_t handled;

static void count_signal(int number) {
    handled += number != 0;
}

static bool has_run_for_ms(long ms) {
    return clock() > ms * (CLOCKS_PER_SEC / 1000);
}

static void run_until_ms(long ms) {
    while (!has_run_for_ms(ms))
        continue;
}

/* Each call unblocks a signal that is pending, and so must run its handler. */
SCENARIO(wait_with_mask) {
    sigset_t none, one;
    sigemptyset(&none);
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    CHECK(sigprocmask(SIG_BLOCK, &one, NULL) == 0 && signal(SIGUSR1, count_signal) != SIG_ERR);
    int events = epoll_create1(0);
    for (int round = 0; !has_run_for_ms(300); round++) {
        CHECK(kill(getpid(), SIGUSR1) == 0);
        int result = round % 4 == 0   ? sigsuspend(&none)
                     : round % 4 == 1 ? ppoll(NULL, 0, NULL, &none)
                     : round % 4 == 2 ? pselect(0, NULL, NULL, NULL, NULL, &none)
                                      : epoll_pwait(events, &(struct epoll_event){0}, 1, -1, &none);
        CHECK(result < 0 && errno == EINTR && handled == round + 1);
    }
}

static bool is_asleep(int status_file) {
    char text[128] = "";
    CHECK(pread(status_file, text, sizeof text - 1, 0) > 0);
    return strstr(text, ") S ");
}

static struct { int rounds_begun, signals_handled; } volatile *shared;

static void tell_child(int number) {
    shared->signals_handled += number != 0;
}

/* It sends a signal only while its parent sleeps in a read, and a byte once that is handled. */
static void interrupt_parent(pid_t parent, int status_file, int pipe_end) {
    for (int round = 1;; round++) {
        while (shared->rounds_begun != round || !is_asleep(status_file))
            sched_yield();
        CHECK(kill(parent, SIGUSR1) == 0);
        while (shared->signals_handled != round)
            sched_yield();
        CHECK(write(pipe_end, "", 1) == 1);
    }
}

/* With a NUMBER each read must be restarted, and without one it must fail. */
SCENARIO(interrupt_reads) {
    static char byte;
    static struct iovec pieces[1024] = {{&byte, 1}}; /* with so many the call takes a while */
    int ends[2], status_file = open("/proc/self/stat", O_RDONLY);
    struct sigaction action = {.sa_handler = tell_child, .sa_flags = number ? SA_RESTART : 0};
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(pipe(ends) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
    pid_t parent = getpid();
    if (fork() == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
        interrupt_parent(parent, status_file, ends[1]);
    for (time_t start = time(NULL); !has_run_for_ms(100) && time(NULL) < start + 3;) {
        shared->rounds_begun++;
        CHECK(readv(ends[0], pieces, 1024) == (number ? 1 : -1));
        CHECK(number || (errno == EINTR && read(ends[0], &byte, 1) == 1));
    }
}

/* As Chromium does before an exec, since libc's sigaction refuses two of them. */
SCENARIO(reset_every_signal) {
    static const unsigned long default_action[4];
    for (int signal = 1; signal < NSIG; signal++)
        CHECK(signal == SIGKILL || signal == SIGSTOP ||
              syscall(SYS_rt_sigaction, signal, default_action, NULL, 8) == 0);
    run_until_ms(30);
}

SCENARIO(trace_child) {
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
            _exit(STATUS_DENIED);
        run_until_ms(30);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    exit(WEXITSTATUS(status));
}

/* These are signal under other names, which no header of today declares without a warning. */
sighandler_t set_handler_of_bsd(int number, sighandler_t handler) __asm__("bsd_signal");
sighandler_t set_handler_of_system_v(int number, sighandler_t handler) __asm__("sigset");

SCENARIO(get_handler_back) {
    sighandler_t (*const ways[])(int, sighandler_t) = {set_handler_of_bsd, set_handler_of_system_v,
                                                       sysv_signal, ssignal};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        CHECK(signal(SIGSEGV, count_signal) == SIG_DFL &&
              ways[i](SIGSEGV, SIG_DFL) == count_signal);
}
