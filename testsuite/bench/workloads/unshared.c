/* Usage: unshared lock|mem THREADS COUNT
   One or two threads each take a lock of their own, or replace blocks of their own, COUNT times.
   Prints the best nanoseconds for one lock and unlock, or for one free and malloc. */
#include "best_time.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct worker {
    _Alignas(128) pthread_mutex_t lock;
    pthread_t thread;
    long count;
} workers[2];
static int threads;
static void *(*work)(void *worker);

static void *take_lock(void *argument) {
    struct worker *worker = argument;
    for (long left = worker->count; left > 0; left--) {
        pthread_mutex_lock(&worker->lock);
        pthread_mutex_unlock(&worker->lock);
    }
    return NULL;
}

static void *replace_blocks(void *argument) {
    enum { BLOCKS = 1024 };
    const struct worker *worker = argument;
    void *blocks[BLOCKS] = {0};
    for (long left = worker->count; left > 0; left--) {
        free(blocks[left % BLOCKS]);
        blocks[left % BLOCKS] = malloc(16 + (left * 7 & 255));
    }
    for (int i = 0; i < BLOCKS; i++)
        free(blocks[i]);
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
    if (argc != 4)
        return 2;
    work = strcmp(argv[1], "lock") == 0 ? take_lock : replace_blocks;
    threads = argv[2][0] == '2' ? 2 : 1;
    print_best_time(run_round, strtol(argv[3], NULL, 10));
    return 0;
}
