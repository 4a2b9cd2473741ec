/* main ends by pthread_exit, and the process ends with its last thread. */
#include "program.h"

#include <pthread.h>

static pthread_t first;

KEEP void last_work(void) {
    CHECK(dup(STDIN_FILENO) == 3);
}

KEEP void at_end(void) {
    printf("ended with %d\n", 0);
    NO_TAIL_CALL();
}

KEEP void *survivor(void *unused) {
    CHECK(pthread_join(first, NULL) == 0);
    last_work();
    return unused;
}

int main(void) {
    pthread_t thread;
    first = pthread_self();
    CHECK(atexit(at_end) == 0 && pthread_create(&thread, NULL, survivor, NULL) == 0);
    pthread_exit(NULL);
}
