/* Prints what a program can see of its own state, which recording must leave as it was. */
#include "program.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>

static int (*volatile stored_close)(int) = close;
static int (*volatile early_close)(int);

/* Runs before every constructor, so before the runtime starts. */
static void take_address_early(void) {
    early_close = close;
}

__attribute__((section(".preinit_array"),
               used)) static void (*const early)(void) = take_address_early;

KEEP void show_signals(void) {
    sigset_t blocked;
    stack_t alternate;
    struct itimerval timer;
    sigprocmask(SIG_SETMASK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        printf("%d%d ", action.sa_handler == SIG_DFL, sigismember(&blocked, number));
    }
    CHECK(sigaltstack(NULL, &alternate) == 0 && getitimer(ITIMER_PROF, &timer) == 0);
    printf("\n%d %ld\n", alternate.ss_flags, (long)timer.it_interval.tv_usec);
}

KEEP int count_frames(void) {
    void *frames[32];
    return backtrace(frames, 32) + 100;
}

KEEP void *new_thread(void *unused) {
    printf("errno in a thread %d\n", errno);
    return unused;
}

int main(void) {
    printf("errno %d\n", errno);
    printf("dlerror %s\n", dlerror() ? "set" : "clear");
    printf("umask %o, children %d\n", umask(022), waitpid(-1, NULL, WNOHANG | __WALL));
    for (int fd = 0; fd < 1024; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            printf("descriptor %d\n", fd);
    show_signals();
    printf("frames %d\n", count_frames());
    printf("one address %d %d\n", stored_close == close, early_close == close);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, new_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return 0;
}
