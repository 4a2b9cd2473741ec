/* Threads that fight over locks and descriptors, correctly, until the input ends. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { THREADS = 4, LOCKS = 3 };

static pthread_mutex_t locks[LOCKS] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                       PTHREAD_MUTEX_INITIALIZER};

static void *fight(void *unused) {
    for (unsigned round = 0;; round++) {
        unsigned outer = round % (LOCKS - 1);
        pthread_mutex_lock(&locks[outer]);
        pthread_mutex_lock(&locks[outer + 1]);
        close(dup(STDIN_FILENO));
        pthread_mutex_unlock(&locks[outer]);
        pthread_mutex_unlock(&locks[outer + 1]);
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    alarm(120);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&thread, NULL, fight, NULL);
    puts("started");
    fflush(stdout);
    return getchar() != EOF;
}
