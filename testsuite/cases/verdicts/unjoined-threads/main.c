/* Ten threads start and end. Four are joined, two are detached later, one starts detached,
   and three are forgotten. */
#include "program.h"

#include <pthread.h>
#include <signal.h>

static _Atomic pid_t last_started;

KEEP void *errand(void *arg) {
    last_started = gettid();
    return arg;
}

static void await_end(void) {
    while (last_started == 0 || tgkill(getpid(), last_started, 0) == 0)
        usleep(1000);
    last_started = 0;
}

KEEP void start_and_forget(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, errand, NULL) == 0);
    await_end();
}

KEEP void start_and_join(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, errand, NULL) == 0);
    await_end();
    CHECK(pthread_join(thread, NULL) == 0);
}

KEEP void start_and_detach(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, errand, NULL) == 0);
    await_end();
    CHECK(pthread_detach(thread) == 0);
}

KEEP void start_detached(void) {
    pthread_t thread;
    pthread_attr_t detached;
    CHECK(pthread_attr_init(&detached) == 0 &&
          pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED) == 0);
    CHECK(pthread_create(&thread, &detached, errand, NULL) == 0 &&
          pthread_attr_destroy(&detached) == 0);
    await_end();
}

int main(void) {
    for (int i = 0; i < 4; i++)
        start_and_join();
    for (int i = 0; i < 3; i++)
        start_and_forget();
    for (int i = 0; i < 2; i++)
        start_and_detach();
    start_detached();
    puts("all ended");
    return 0;
}
