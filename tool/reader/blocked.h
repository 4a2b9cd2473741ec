/* What /proc shows of a running process's blocked threads. Nothing is stopped or signalled.
   Everything except `is_asleep` needs the same permission as ptrace. Process and thread ids are
   those that /proc uses. */
#ifndef READER_BLOCKED_H
#define READER_BLOCKED_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct blocked_call {
    bool is_asleep;
    bool is_known; /* whether the members below could be read */
    long number;   /* -1 outside a system call, as in a page fault */
    uint64_t arguments[6], sp, pc;
    const char *times; /* its schedstat line, which changes whenever it runs */
};

struct blocked_call read_blocked_call(pid_t pid, pid_t tid);
/* Whether the thread has slept ever since `call` was read. */
bool has_stayed_blocked(pid_t pid, pid_t tid, const struct blocked_call *call);

bool may_inspect(pid_t tid);
bool read_memory_of(pid_t tid, uint64_t address, void *bytes, size_t size);

struct mapped_range {
    const char *path; /* empty for anonymous memory */
    bool is_shared;
    bool grows;     /* it is the first thread's stack */
    uint64_t start; /* 0 if nothing is mapped there */
};
struct mapped_range mapping_at(pid_t tid, uint64_t address);

/* Whether the process has a handler for any signal, apart from the two that libc reserves. */
bool catches_signals(pid_t tid);

/* Whether `fd` is a pipe whose two ends are both in this process, and in no other process that can
   be seen from here. */
bool is_private_pipe(pid_t pid, pid_t tid, int fd);

#endif
