/* What the programs under test share. */
#ifndef TESTSUITE_PROGRAM_H
#define TESTSUITE_PROGRAM_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A function that stays a function, so that its name is in every path through it. */
#define KEEP __attribute__((noipa))
/* After a call, keeps that call out of tail position. */
#define NO_TAIL_CALL() __asm__ volatile("")

/* Tells the test that this system does not allow what the program needs. */
enum { STATUS_DENIED = 77 };

static inline void check_at(int holds, const char *condition, int line) {
    if (holds)
        return;
    fprintf(stderr, "line %d: %s is false (%s)\n", line, condition, strerror(errno));
    _exit(99);
}
#define CHECK(condition) check_at((condition) ? 1 : 0, #condition, __LINE__)

#endif
