/* What the kernel shows of a running process's blocked threads. Nothing is stopped or signalled.
   All but `is_asleep` needs the permission that ptrace would. Ids are in the numbering of /proc. */
#ifndef READER_BLOCKED_H
#define READER_BLOCKED_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct blocked_call {
    bool is_asleep;
    bool is_known; /* the rest could be read */
    long number;   /* -1 outside a system call, as in a page fault */
    uint64_t arguments[6], sp, pc;
    const char *times; /* the same text later means that the thread has not run since */
};

struct blocked_call read_blocked_call(pid_t pid, pid_t tid);
/* Whether the thread has slept ever since `call` was read. */
bool has_stayed_blocked(pid_t pid, pid_t tid, const struct blocked_call *call);

bool may_look_into(pid_t tid);
bool read_memory_of(pid_t tid, uint64_t address, void *bytes, size_t size);

struct mapped_range {
    const char *path; /* empty for anonymous memory */
    bool is_shared;
    bool grows;     /* it is the first thread's stack */
    uint64_t start; /* 0 if nothing is mapped there */
};
struct mapped_range mapping_at(pid_t tid, uint64_t address);

/* Whether it has a handler for any signal but the two that libc keeps. */
bool catches_signals(pid_t tid);

/* Whether descriptor `fd` is a pipe of which the process has both ends, and no other that can be
   seen from here has either. */
bool is_private_pipe(pid_t pid, pid_t tid, int fd);

#endif
