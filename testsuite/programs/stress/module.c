/* Built under several names, which take turns at one address with frames of different sizes. */
#include "stress.h"

#include <fcntl.h>
#include <pthread.h>

#ifndef NAME
#define NAME counted_in_module
#define FRAME 100
#define HAS_PROBES 1
#endif

static pthread_mutex_t module_mutex = PTHREAD_MUTEX_INITIALIZER;

KEEP static void NAME(moment called) {
    volatile char frame[FRAME];
    frame[0] = 1;
    NOTE(CALL_COUNT, HAS_PROBES, called);
    CHECK(pthread_mutex_lock(&module_mutex) == 0);
    void *volatile block = malloc(FRAME);
    CHECK(close(open("/dev/null", O_RDONLY | O_CLOEXEC)) == 0);
    free(block);
    CHECK(pthread_mutex_unlock(&module_mutex) == 0 && frame[0] == 1);
    NOTE(LOCK_COUNT, 1, called);
    NOTE(MEM_TOTAL, FRAME, called);
    NOTE(FD_USED, 1, called);
}

__attribute__((constructor, destructor)) static void come_or_go(void) {
    NAME(now());
    NO_TAIL_CALL();
}

void module_entry(action *call_back) {
    NAME(now());
    call_back(now());
    NO_TAIL_CALL();
}
