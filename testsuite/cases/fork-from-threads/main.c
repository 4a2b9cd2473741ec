/* Threads fork while others are inside wrappers, with fork handlers that hold a lock across it. */
#include "program.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t child_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int should_stop;

KEEP void prepare(void) {
    CHECK(pthread_mutex_lock(&fork_lock) == 0);
}

KEEP void resume(void) {
    CHECK(pthread_mutex_unlock(&fork_lock) == 0);
}

KEEP void *busy(void *unused) {
    while (!should_stop) {
        pthread_mutex_t *fresh = calloc(1, sizeof *fresh);
        CHECK(pthread_mutex_lock(fresh) == 0 && close(dup(STDIN_FILENO)) == 0);
        CHECK(pthread_mutex_unlock(fresh) == 0 && pthread_mutex_destroy(fresh) == 0);
        free(fresh);
    }
    return unused;
}

KEEP void in_child(void) {
    prepare();
    CHECK(pthread_mutex_lock(&child_lock) == 0 && dup(STDIN_FILENO) >= 0);
    CHECK(pthread_mutex_unlock(&child_lock) == 0);
    resume();
    _exit(0);
}

KEEP void *forker(void *unused) {
    for (int i = 0; i < 10; i++) {
        int status;
        pid_t child = fork();
        if (child == 0)
            in_child();
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    return unused;
}

int main(void) {
    pthread_t threads[3];
    pthread_atfork(prepare, resume, resume);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&threads[i], NULL, i < 2 ? forker : busy, NULL) == 0);
    for (int i = 0; i < 3; i++) {
        should_stop = i == 2;
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
    return 0;
}
