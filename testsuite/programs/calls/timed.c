/* Sleeps in known places, and prints for each the nanoseconds seen from inside and from outside. */
#include "program.h"

#include <time.h>

__attribute__((always_inline)) static inline long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static long in_outer, in_inner, around_inner;

KEEP static void inner(void) {
    in_inner -= now();
    usleep(30000);
    in_inner += now();
}

KEEP static void outer(void) {
    in_outer -= now();
    usleep(50000);
    in_outer += now();
    for (int i = 0; i < 4; i++) {
        around_inner -= now();
        inner();
        around_inner += now();
    }
}

int main(void) {
    long start = now();
    outer();
    printf("{\"inner\": [%ld, %ld], \"outer\": [%ld, %ld]}", in_inner, around_inner, in_outer,
           now() - start - in_inner);
    return 0;
}
