/* Threads are cancelled at wrapped cancellation points, and nowhere else. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

static pthread_mutex_t wait_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t pending_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static atomic_int is_ready, got_past_locks;

KEEP void release(void *lock) {
    CHECK(pthread_mutex_unlock(lock) == 0);
}

KEEP void *in_wait(void *unused) {
    pthread_mutex_lock(&wait_lock);
    pthread_cleanup_push(release, &wait_lock);
    for (is_ready = 1;;)
        pthread_cond_wait(&never, &wait_lock);
    pthread_cleanup_pop(0);
    return unused;
}

KEEP void *in_open(void *unused) {
    is_ready = 1;
    open("fifo", O_RDONLY);
    return unused;
}

KEEP void past_locks(void) {
    pthread_mutex_lock(&pending_lock);
    pthread_mutex_unlock(&pending_lock);
    void *volatile block = malloc(100);
    free(block);
    got_past_locks = 1;
}

KEEP void *in_close(void *unused) {
    pthread_cancel(pthread_self());
    past_locks();
    is_ready = 1;
    close(STDIN_FILENO);
    return unused;
}

KEEP void turn(void) {
    is_ready = 1;
}

KEEP void *spin(void *unused) {
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        turn();
    return unused;
}

static void cancel(void *(*routine)(void *)) {
    pthread_t thread;
    void *result;
    is_ready = 0;
    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    while (!is_ready)
        usleep(1000);
    pthread_cancel(thread);
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

KEEP void after(void) {
    CHECK(close(dup(STDIN_FILENO)) == 0);
}

int main(void) {
    CHECK(mkfifo("fifo", 0600) == 0);
    cancel(in_wait);
    cancel(in_open);
    cancel(in_close);
    cancel(spin);
    CHECK(got_past_locks && unlink("fifo") == 0 && pthread_mutex_trylock(&wait_lock) == 0);
    pthread_mutex_unlock(&wait_lock);
    after();
    return 0;
}
