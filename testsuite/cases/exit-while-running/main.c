/* Threads go on calling, locking, opening and starting threads all through exit. */
#include "program.h"

#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t round_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_long rounds;

KEEP void *one_round(void *unused) {
    pthread_mutex_lock(&round_lock);
    rounds++;
    pthread_mutex_unlock(&round_lock);
    close(dup(STDIN_FILENO));
    return unused;
}

KEEP void *run_on(void *starts_threads) {
    for (pthread_t thread;; one_round(NULL))
        if (starts_threads && pthread_create(&thread, NULL, one_round, NULL) == 0)
            pthread_join(thread, NULL);
}

static void await_rounds(void) {
    for (long goal = rounds + 500; rounds < goal;)
        usleep(100);
}

__attribute__((destructor)) KEEP void late(void) {
    await_rounds();
    puts("late");
}

KEEP void quit(void) {
    exit(0);
}

int main(void) {
    pthread_t thread;
    for (long i = 0; i < 4; i++)
        CHECK(pthread_create(&thread, NULL, run_on, (void *)(i % 2)) == 0);
    await_rounds();
    quit();
}
