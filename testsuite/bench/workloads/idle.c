/* Usage: idle wrapped|unwrapped COUNT
   Leaves COUNT threads waiting, on a condition or on a stream's lock inside libc, and prints the
   CPU time that the process then uses in each second. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SETTLING_SECONDS = 3, MEASURED_SECONDS = 6 };

static void *wait_wrapped(void *unused) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&lock);
    while (pthread_cond_wait(&never, &lock) == 0)
        continue;
    return unused;
}

static void *wait_unwrapped(void *unused) {
    flockfile(stdin);
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 3)
        errx(2, "usage: idle wrapped|unwrapped COUNT");
    void *(*wait)(void *) = strcmp(argv[1], "wrapped") == 0 ? wait_wrapped : wait_unwrapped;
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 64 << 10);
    flockfile(stdin);
    pthread_t thread;
    for (long count = strtol(argv[2], NULL, 10); count > 0; count--)
        if (pthread_create(&thread, &small_stack, wait, NULL) != 0)
            errx(1, "cannot start a thread");
    sleep(SETTLING_SECONDS);
    clock_t before = clock();
    sleep(MEASURED_SECONDS);
    printf("%.0f ns\n", (double)(clock() - before) * 1e9 / CLOCKS_PER_SEC / MEASURED_SECONDS);
    return 0;
}
