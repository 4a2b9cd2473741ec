/* Threads that each work just long enough for some to be sampled. */
#include "program.h"

#include <pthread.h>

static void *work(void *unused) {
    for (volatile int i = 0; i < 20000; i++)
        continue;
    return unused;
}

int main(void) {
    for (int i = 0; i < 300; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
}
