/* The main of a program that is a set of scenarios: `./program NAME [NUMBER]` calls the function
   NAME. Link with -rdynamic. */
#ifndef TESTSUITE_SCENARIOS_H
#define TESTSUITE_SCENARIOS_H

#include "program.h"

#include <dlfcn.h>
#include <pthread.h>
#include <time.h>

#define SCENARIO(name) KEEP void name(__attribute__((unused)) long number)

static inline pthread_t start_thread(void *(*routine)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

static inline void run_thread(void *(*routine)(void *), void *argument) {
    CHECK(pthread_join(start_thread(routine, argument), NULL) == 0);
}

static inline struct timespec deadline_in_ms(clockid_t clock, long ms) {
    struct timespec time;
    clock_gettime(clock, &time);
    long ns = time.tv_nsec + ms * 1000000;
    return (struct timespec){time.tv_sec + ns / 1000000000, ns % 1000000000};
}

/* NOLINTNEXTLINE(misc-definitions-in-headers): each program includes this once */
int main(int argc, char **argv) {
    CHECK(argc > 1);
    void (*scenario)(long) = (void (*)(long))dlsym(RTLD_DEFAULT, argv[1]);
    CHECK(scenario);
    scenario(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
    return 0;
}

#endif
