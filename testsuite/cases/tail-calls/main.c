/* Calls in tail position stay jumps, and what they open belongs to the function that jumped. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>

#if __has_attribute(musttail)
#define MUST_TAIL __attribute__((musttail))
#else
#define MUST_TAIL
#endif

int library_open(void);
long skip(long left);

static long (*volatile next)(long) = skip;
static int (*volatile duplicate)(int) = dup;
static pthread_mutex_t tail_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP long hop(long left) {
    if (!left)
        return 42;
    MUST_TAIL return next(left - 1);
}

KEEP long skip(long left) {
    MUST_TAIL return hop(left);
}

KEEP int last_open(void) {
    return open("/dev/null", O_RDONLY);
}

KEEP int last_pointer(void) {
    return duplicate(STDIN_FILENO);
}

KEEP int last_library(void) {
    return library_open();
}

KEEP int last_lock(void) {
    return pthread_mutex_lock(&tail_lock);
}

KEEP void after(void) {
    NO_TAIL_CALL();
}

int main(void) {
    CHECK(hop(1500000) == 42 && last_open() == 3 && last_pointer() == 4 && last_library() == 5);
    CHECK(last_lock() == 0 && pthread_mutex_unlock(&tail_lock) == 0);
    after();
    return 0;
}
