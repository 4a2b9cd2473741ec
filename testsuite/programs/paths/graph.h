/* The steps that generated functions are made of; see paths/graph_writer.c.

   Each thread keeps a stack of its own of the functions that it is in. Their names start with g_.
   With UNRULY that stack is no longer true: functions end in tail calls, and a timer interrupts. */
#ifndef TESTSUITE_GRAPH_H
#define TESTSUITE_GRAPH_H

#include "program.h"

#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>

/* A function calls others only while its depth is above 0. */
typedef int function(int depth);

extern function *const functions[];
extern const int function_count;
extern pthread_mutex_t graph_lock;

int random_below(int limit);
void push_name(const char *name);
int pop_name(void);
int has_recursed(void);
void print_path(void);
void count_event(void);

int g_open_in_recursion(void);
int g_lock(void);
void *g_allocate(void);
int g_signal(int number, function *callee, int depth);
int g_sort(function *callee, int depth);
int g_search(function *callee, int depth);
int g_in_thread(function *callee, int depth);
int g_in_module(const char *path, int depth);

#define ESCAPE(memory) __asm__ volatile("" : : "r"(memory) : "memory")

#define FIXED_FRAME(size, alignment)                                                               \
    _Alignas(alignment) char fixed[size];                                                          \
    ESCAPE(fixed)
#define ALLOCA() ESCAPE(alloca(1 + 16 * random_below(4)))
#define VARIABLE_ARRAY()                                                                           \
    char variable[1 + 16 * random_below(4)];                                                       \
    ESCAPE(variable)

/* Recursion may be folded, so those paths get an end of their own and are not compared. */
#define OPEN()                                                                                     \
    count_event();                                                                                 \
    CHECK(close(has_recursed() ? g_open_in_recursion()                                             \
                               : (print_path(), open("/dev/null", O_RDONLY))) == 0)
#define LOCK(call)                                                                                 \
    count_event();                                                                                 \
    CHECK((call) == 0 && pthread_mutex_unlock(&graph_lock) == 0)
#define ALLOCATE(call)                                                                             \
    do {                                                                                           \
        void *block = (call);                                                                      \
        ESCAPE(block);                                                                             \
        free(block);                                                                               \
        count_event();                                                                             \
    } while (0)

#define SOMETIMES(call)                                                                            \
    if (depth > 0 && random_below(4))                                                              \
    (call)

#ifdef UNRULY
#define END_WITH(call) return pop_name() && depth > 0 ? (call) : 0
#else
#define END_WITH(call)                                                                             \
    SOMETIMES(call);                                                                               \
    return pop_name()
#endif

#endif
