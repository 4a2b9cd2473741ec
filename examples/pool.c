/* A shutdown that never ends: it waits for the worker, and holds the lock that the worker needs. */
#include <pthread.h>

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t bad_luck;

static void *drain_queue(void *unused) {
    pthread_barrier_wait(&bad_luck);
    pthread_mutex_lock(&queue_lock);
    pthread_mutex_unlock(&queue_lock);
    return unused;
}

static void stop_worker(pthread_t worker) {
    pthread_mutex_lock(&queue_lock);
    pthread_barrier_wait(&bad_luck);
    pthread_join(worker, NULL);
    pthread_mutex_unlock(&queue_lock);
}

int main(void) {
    pthread_t worker;
    pthread_barrier_init(&bad_luck, NULL, 2);
    pthread_create(&worker, NULL, drain_queue, NULL);
    stop_worker(worker);
    return 0;
}
