/* Usage: own_locks THREADS COUNT. One or two threads each take a lock of their own COUNT times.
   Prints the best nanoseconds for one lock and unlock. */
#include "best_time.h"

#include <pthread.h>
#include <stdlib.h>

static struct worker {
    _Alignas(128) pthread_mutex_t lock;
    pthread_t thread;
    long count;
} workers[2];
static int threads;

static void *work(void *argument) {
    struct worker *worker = argument;
    for (long left = worker->count; left > 0; left--) {
        pthread_mutex_lock(&worker->lock);
        pthread_mutex_unlock(&worker->lock);
    }
    return NULL;
}

static void run_round(long count) {
    for (int i = 0; i < threads; i++) {
        workers[i].count = count;
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (int i = 0; i < threads; i++)
        pthread_join(workers[i].thread, NULL);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    threads = argv[1][0] == '2' ? 2 : 1;
    print_best_time(run_round, strtol(argv[2], NULL, 10));
    return 0;
}
