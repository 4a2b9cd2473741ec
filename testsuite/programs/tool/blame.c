/* usage: blame mutex|rwlock. Two holders keep a waiter waiting in turn. Prints, as JSON, how much
   of its waiting fell within each one's holds by the program's own clock. */
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 6 };

static pthread_mutex_t plain_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static bool uses_rwlock;
static sem_t is_held, has_waited;
static int64_t wait_began_ns, waited_ns;

static int64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void release(void) {
    if (uses_rwlock)
        pthread_rwlock_unlock(&table_lock);
    else
        pthread_mutex_unlock(&plain_lock);
}

static void *waiter(void *unused) {
    for (int i = 0; i < 2 * ROUNDS; i++) {
        sem_wait(&is_held);
        int64_t began_ns = now_ns();
        __atomic_store_n(&wait_began_ns, began_ns, __ATOMIC_SEQ_CST);
        if (uses_rwlock)
            pthread_rwlock_wrlock(&table_lock);
        else
            pthread_mutex_lock(&plain_lock);
        waited_ns += now_ns() - began_ns;
        release();
        sem_post(&has_waited);
    }
    return unused;
}

/* The first part of the hold keeps nobody waiting, and deserves no blame. */
static int64_t keep_waiting(useconds_t alone, useconds_t awaited) {
    usleep(alone);
    wait_began_ns = 0;
    sem_post(&is_held);
    while (!__atomic_load_n(&wait_began_ns, __ATOMIC_SEQ_CST))
        usleep(100);
    usleep(awaited);
    int64_t overlap_ns = now_ns() - wait_began_ns;
    release();
    sem_wait(&has_waited);
    return overlap_ns;
}

static int64_t slow_holder(void) {
    if (uses_rwlock)
        pthread_rwlock_rdlock(&table_lock);
    else
        pthread_mutex_lock(&plain_lock);
    return keep_waiting(0, 60000);
}

static int64_t quick_holder(void) {
    if (uses_rwlock)
        pthread_rwlock_wrlock(&table_lock);
    else
        pthread_mutex_lock(&plain_lock);
    return keep_waiting(50000, 20000);
}

int main(int argc, char **argv) {
    pthread_t thread;
    int64_t slow_ns = 0, quick_ns = 0;
    uses_rwlock = argc > 1 && strcmp(argv[1], "rwlock") == 0;
    sem_init(&is_held, 0, 0);
    sem_init(&has_waited, 0, 0);
    pthread_create(&thread, NULL, waiter, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        slow_ns += slow_holder();
        quick_ns += quick_holder();
    }
    pthread_join(thread, NULL);
    printf("{\"slow_holder\": %lld, \"quick_holder\": %lld, \"waited\": %lld}\n",
           (long long)slow_ns, (long long)quick_ns, (long long)waited_ns);
    return 0;
}
