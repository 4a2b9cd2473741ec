/* Forks while another thread resets the counters. Each child makes one descriptor. */
#include "../program.h"

#include <profplug.h>
#include <pthread.h>
#include <sys/wait.h>

static void *reset(void *unused) {
    CHECK(profplug_reset() == 0);
    return unused;
}

int main(void) {
    for (int i = 0; i < 10; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, reset, NULL) == 0);
        usleep(500); /* a reset lasts at least 2 ms */
        if (fork() == 0)
            exit(close(dup(0)));
        CHECK(wait(NULL) > 0);
        pthread_join(thread, NULL);
    }
}
