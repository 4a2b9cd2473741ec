/* Stacks that are hard to walk. Link with -rdynamic. */
#include "scenarios.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>

KEEP void leak(void) {
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

KEEP void open_and_close(void) {
    CHECK(close(open("/dev/null", O_RDONLY)) == 0);
}

KEEP void descend(long depth) {
    if (depth > 1)
        descend(depth - 1);
    else
        leak();
    NO_TAIL_CALL();
}

SCENARIO(deep) {
    descend(number);
    leak();
    NO_TAIL_CALL();
}

static void (*_Atomic last_relay)(void (*)(void));

/* Calls `callback` through the function `relay` of a module. */
KEEP void call_through(const char *path, void (*callback)(void)) {
    void *module = dlopen(path, RTLD_NOW);
    CHECK(module);
    void (*relay)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(module, "relay");
    CHECK(relay);
    last_relay = relay;
    relay(callback);
    CHECK(dlclose(module) == 0);
}

SCENARIO(relayed) {
    for (int i = 0; i < 3; i++)
        call_through("./relay.so", leak);
    leak();
    NO_TAIL_CALL();
}

/* Prints where each module's `relay` was. */
SCENARIO(modules_in_turn) {
    for (long i = 0; i < number; i++) {
        call_through(i % 3 ? "./first.so" : "./second.so", leak);
        printf("%p\n", (void *)last_relay);
    }
}

static volatile pid_t child;

KEEP void fork_and_leak(int number) {
    (void)number;
    open_and_close();
    child = fork();
    if (child == 0)
        leak();
    NO_TAIL_CALL();
}

KEEP void interrupted(void) {
    CHECK(raise(SIGUSR1) == 0);
}

/* The number is the handler's sa_flags. */
SCENARIO(fork_in_handler) {
    static char stack[1 << 17];
    struct sigaction action = {.sa_handler = fork_and_leak, .sa_flags = (int)number};
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    interrupted();
    int status = 0;
    if (child == 0)
        leak();
    else
        CHECK(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
}

KEEP void do_nothing(void) {}

/* Spends `number` milliseconds of CPU time, mostly in probes if there are any. */
SCENARIO(tiny_calls) {
    while (clock() < number * (CLOCKS_PER_SEC / 1000))
        for (int i = 0; i < 100000; i++)
            do_nothing();
}

static long loads;
static int loaders_left = 2;

KEEP void *loader(void *path) {
    for (long i = 0; i < loads; i++)
        call_through(path, open_and_close);
    __atomic_fetch_sub(&loaders_left, 1, __ATOMIC_RELAXED);
    return NULL;
}

/* Prints how often it opened while two other threads each loaded a module `number` times. */
SCENARIO(racing_loaders) {
    loads = number;
    pthread_t first = start_thread(loader, "./first.so");
    pthread_t second = start_thread(loader, "./second.so");
    long opened = 0;
    do {
        open_and_close();
        opened++;
    } while (__atomic_load_n(&loaders_left, __ATOMIC_RELAXED));
    CHECK(pthread_join(first, NULL) == 0 && pthread_join(second, NULL) == 0);
    printf("%ld\n", opened);
}
