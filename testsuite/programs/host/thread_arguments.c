/* Each block is known only as the argument of a thread that is still there at exit. The first
   thread is running by then, and the last ones have hardly started. */
#include "program.h"

#include <pthread.h>
#include <semaphore.h>

static sem_t started;

KEEP static void scrub_stack(void) {
    char area[8192];
    explicit_bzero(area, sizeof area);
}

static void *idle(void *job) {
    (void)job;
    scrub_stack();
    sem_post(&started);
    for (;;)
        pause();
    return NULL;
}

KEEP static void spawn(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, idle, malloc(100)) == 0 && pthread_detach(thread) == 0);
}

int main(void) {
    sem_init(&started, 0, 0);
    spawn();
    sem_wait(&started);
    for (int i = 0; i < 20; i++)
        spawn();
    scrub_stack();
    return 0;
}
