/* Work done in an early constructor, a thread-key destructor, an atexit function and a late
   destructor is counted, including the descriptors they open and close. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>

static int early_fds[2];
static pthread_key_t key;

KEEP void note(const char *when) {
    CHECK(puts(when) >= 0);
}

__attribute__((constructor(101))) KEEP void before(void) {
    note("constructor");
    CHECK(pipe(early_fds) == 0);
}

KEEP void drop_value(void *value) {
    note(value);
    CHECK(close(early_fds[0]) == 0);
}

KEEP void leaving(void) {
    note("atexit");
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

__attribute__((destructor(101))) KEEP void after(void) {
    note("destructor");
    CHECK(close(early_fds[1]) == 0);
}

static void *worker(void *arg) {
    CHECK(pthread_setspecific(key, "key destructor") == 0);
    return arg;
}

int main(void) {
    pthread_t thread;
    CHECK(atexit(leaving) == 0 && pthread_key_create(&key, drop_value) == 0);
    CHECK(pthread_create(&thread, NULL, worker, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return 0;
}
