#ifndef BEST_TIME_H
#define BEST_TIME_H

#include <stdio.h>
#include <time.h>

/* Prints the best nanoseconds per operation over seven rounds of COUNT operations. */
static inline void print_best_time(void (*round)(long count), long count) {
    double best = 1e18;
    for (int i = 0; i < 7; i++) {
        struct timespec start;
        struct timespec end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        round(count);
        clock_gettime(CLOCK_MONOTONIC, &end);
        double ns =
            (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
        best = ns < best ? ns : best;
    }
    printf("%.2f ns\n", best / (double)count);
}

#endif
