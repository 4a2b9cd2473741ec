/* Threads with the smallest stack allowed make their first wrapped calls with 3 KiB of it left. */
#include "program.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/socket.h>

static pthread_mutex_t outer_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t inner_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP void near_the_end(volatile char *used) {
    *used = 1;
    pthread_mutex_lock(&outer_lock);
    pthread_mutex_lock(&inner_lock);
    CHECK(open("/dev/null", O_RDONLY) >= 0 && close(socket(AF_UNIX, SOCK_STREAM, 0)) == 0);
    pthread_mutex_unlock(&inner_lock);
    pthread_mutex_unlock(&outer_lock);
}

KEEP void *cramped(void *unused) {
    pthread_attr_t own;
    void *lowest;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &own) == 0);
    CHECK(pthread_attr_getstack(&own, &lowest, &size) == 0 && pthread_attr_destroy(&own) == 0);
    volatile char used[(char *)&own - (char *)lowest - 3072];
    near_the_end(used);
    return unused;
}

int main(void) {
    pthread_attr_t smallest;
    CHECK(pthread_attr_init(&smallest) == 0);
    CHECK(pthread_attr_setstacksize(&smallest, PTHREAD_STACK_MIN) == 0);
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, &smallest, cramped, NULL) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
    return 0;
}
