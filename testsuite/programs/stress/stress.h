/* What the parts of the stress program share.

   Every event that the truth counts is made by a function named counted_*, which makes no other. A
   recorded event therefore belongs to the innermost such frame of its path. */
#ifndef TESTSUITE_STRESS_H
#define TESTSUITE_STRESS_H

#include "program.h"

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* ---- truth.c ---- */

enum counter { FD_USED, FD_LIVE, LOCK_COUNT, MEM_TOTAL, MEM_LIVE, CALL_COUNT, COUNTERS };

/* Taken just before an event. If words start or stop between that and the event's note, the
   recording may or may not have the event, and the truth becomes a range. */
typedef unsigned moment;
moment now(void);

/* What one event added to the truth, to take off again when a descriptor or block goes. */
struct share {
    struct range *range;
    long least, most;
    pid_t pid;
};

void begin_truth(void);
struct share note(const char *function, enum counter counter, long amount, moment before);
#define NOTE(counter, amount, before) note(__func__, counter, amount, before)
void take_back(struct share share);
/* Starts or stops a word, unless another thread is doing so. */
void switch_word(unsigned choice);
/* Lines of "COUNTER FUNCTION LEAST MOST", for this process and its descendants together. */
void print_truth(void);

/* ---- main.c ---- */

/* The calling thread's next number below LIMIT. */
unsigned random_below(unsigned limit);

/* ---- resources.c: each takes the moment before its call ---- */

typedef void action(moment called);
action counted_open, counted_dup2, counted_pipe, counted_malloc, counted_realloc,
    counted_aligned_alloc, counted_nested_locks, counted_rwlock, counted_try, counted_wait,
    counted_heap_locks, counted_spinlock;

/* Other threads may hold the old ones at a fork, so a child needs its own. */
void make_shared_locks(void);
void check_shared_locks(void);
/* Closes and frees about PERCENT of what is kept, and checks the rest. */
void release_kept(unsigned percent);
pid_t fork_with_kept(void);

#endif
