/* Threads that block in known places. It prints their ids, and ends when its input does. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

#define STEP __attribute__((noinline))

static volatile int after_call;

static void announce(const char *role) {
    printf("%s=%d\n", role, gettid());
    fflush(stdout);
}

/* epoll_wait fails if its thread is stopped or signalled. */
STEP static void await_events(void) {
    struct epoll_event event;
    epoll_wait(epoll_create1(0), &event, 1, -1);
    _exit(1);
}

STEP static void *poller(void *unused) {
    announce("poller");
    await_events();
    return unused;
}

STEP static void on_signal(int number) {
    pause();
    after_call = number;
}

STEP static void *signalled(void *unused) {
    announce("signalled");
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    after_call++;
    return unused;
}

static void *spinner(void *unused) {
    announce("spinner");
    while (after_call >= 0)
        continue;
    return unused;
}

STEP static void await_input(void) {
    char byte;
    after_call = (int)read(STDIN_FILENO, &byte, 1);
}

int main(int argc, char **argv) {
    pthread_t thread;
    (void)argv;
    pthread_create(&thread, NULL, poller, NULL);
    pthread_create(&thread, NULL, argc > 1 ? spinner : signalled, NULL);
    await_input();
    return after_call;
}
