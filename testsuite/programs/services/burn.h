/* Uses up a known amount of the calling thread's CPU time. */
#ifndef TESTSUITE_BURN_H
#define TESTSUITE_BURN_H

#include <time.h>

__attribute__((always_inline)) static inline long cpu_us(clockid_t clock) {
    struct timespec used;
    clock_gettime(clock, &used);
    return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

__attribute__((always_inline)) static inline void burn_us(long us) {
    for (long end = cpu_us(CLOCK_THREAD_CPUTIME_ID) + us; cpu_us(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 1000; i++)
            continue;
}

#endif
