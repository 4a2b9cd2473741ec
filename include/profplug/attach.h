/* How `profplug attach` starts a runtime that it has loaded into a running process. */
#ifndef PROFPLUG_ATTACH_H
#define PROFPLUG_ATTACH_H

#include <signal.h>
#include <stdint.h>

/* void profplug_attach(const char *words), which acts as PROFPLUG would have at the start. */
#define PP_ATTACH_NAME "profplug_attach"
#define PP_ATTACH_RESULT_NAME "profplug_attach_result"

#define PP_LOADED_MARK 0x70726f66706c7502ULL

/* The runtime's variable of that name. The command reads it from the process's memory. */
struct pp_attach_result {
    uint64_t loaded_mark; /* PP_LOADED_MARK, once dlopen can no longer fail */
    uint32_t calls_finished;
    char messages[508]; /* what the runtime would have said on stderr */
};

/* The signals that a thread blocks while `attach` borrows it: all but libc's 33, and those that its
   own faults raise. A handler must not run inside the loader. Nor may it run before the thread is
   back in the wait that the signal should interrupt. */
#define PP_BORROWED_MASK                                                                           \
    (~(1ULL << 32 | 1ULL << (SIGKILL - 1) | 1ULL << (SIGSTOP - 1) | 1ULL << (SIGSEGV - 1) |        \
       1ULL << (SIGBUS - 1) | 1ULL << (SIGSYS - 1)))

/* The borrowed thread resumes through a signal frame. If it is to restart a system call, the
   frame's uc_link is the frame's own address XORed with one of these, so that the runtime can find
   it. */
#define PP_CALL_ENDS_FOR_ANY_HANDLER 0x70726f66706c7500ULL
#define PP_CALL_OBEYS_SA_RESTART 0x70726f66706c7501ULL

#endif
