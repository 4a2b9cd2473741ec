/* A mutex on the heap, for which nobody waits until its holder has waited on a condition. */
#include "../program.h"

#include <pthread.h>

struct mailbox {
    pthread_mutex_t guard;
    pthread_cond_t filled;
    int letters;
};

static void *deliver(void *argument) {
    struct mailbox *box = argument;
    while (pthread_mutex_trylock(&box->guard) != 0)
        usleep(1000);
    box->letters++;
    pthread_cond_signal(&box->filled);
    usleep(50000);
    pthread_mutex_unlock(&box->guard);
    return NULL;
}

int main(void) {
    struct mailbox *box = calloc(1, sizeof *box);
    pthread_t thread;
    CHECK(box);
    pthread_mutex_lock(&box->guard);
    CHECK(pthread_create(&thread, NULL, deliver, box) == 0);
    while (!box->letters)
        pthread_cond_wait(&box->filled, &box->guard);
    pthread_mutex_unlock(&box->guard);
    pthread_join(thread, NULL);
    free(box);
}
