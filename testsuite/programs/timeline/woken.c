/* A waiter is signalled at once, by a thread that then keeps the mutex. Another wait times out. */
#include "../program.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_job = PTHREAD_COND_INITIALIZER;
static int jobs;

KEEP static void write_log(void) {
    usleep(400000);
}

static void *produce(void *unused) {
    pthread_mutex_lock(&queue_lock);
    jobs++;
    pthread_cond_signal(&has_job);
    write_log();
    pthread_mutex_unlock(&queue_lock);
    return unused;
}

KEEP static void await_job(void) {
    while (!jobs)
        pthread_cond_wait(&has_job, &queue_lock);
}

KEEP static void doze(void) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    long ns = until.tv_nsec + 100000000;
    until = (struct timespec){until.tv_sec + ns / 1000000000, ns % 1000000000};
    CHECK(pthread_cond_timedwait(&has_job, &queue_lock, &until) == ETIMEDOUT);
}

int main(void) {
    pthread_t producer;
    pthread_mutex_lock(&queue_lock);
    doze();
    pthread_create(&producer, NULL, produce, NULL);
    await_job();
    pthread_mutex_unlock(&queue_lock);
    return pthread_join(producer, NULL);
}
