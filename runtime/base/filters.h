/* The seccomp filters that the program has installed. Before each of its own system calls the
   runtime runs copies of them. A call that they forbid fails with EPERM, where the kernel would
   have killed or signalled the program. */
#ifndef PROFPLUG_RUNTIME_FILTERS_H
#define PROFPLUG_RUNTIME_FILTERS_H

#include "base/system.h"

#include <linux/filter.h>

struct pp_filter {
    struct pp_filter *earlier;
    bool is_installed; /* or about to be */
    uint16_t length;
    struct sock_filter code[];
};

/* A system call that some part of the runtime cannot do without. A list ends with a null name. */
struct pp_needed_call {
    const char *name;
    long number;
    bool may_fail; /* so a filter may answer it with an error */
    long arguments[6];
};
#define PP_NEED(name, ...)                                                                         \
    {                                                                                              \
#name, SYS_##name, false, {                                                                \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define PP_NEED_TO_TRY(name, ...)                                                                  \
    {                                                                                              \
#name, SYS_##name, true, {                                                                 \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

/* A copy of the program's filter at PROGRAM. Null if the kernel would refuse it as unreadable or
   malformed, and also, with *HAS_NO_ROOM set, if there is no memory. */
struct pp_filter *pp_copy_filter(const struct sock_fprog *program, bool *has_no_room);

/* The name of the first of CALLS that FILTER forbids, or null. */
const char *pp_first_forbidden(const struct pp_filter *filter, const struct pp_needed_call *calls);

/* Whether it can end one thread and leave the others. */
bool pp_filter_kills_threads(const struct pp_filter *filter);

/* Makes the runtime obey FILTER in every thread, until its is_installed is cleared. */
void pp_obey_filter(struct pp_filter *filter);
bool pp_obeys_filters(void);

/* From now on every system call of the runtime's fails. Threads that have blocked their signals
   first get time to finish, since they need a system call to unblock them. */
void pp_end_system_calls(void);

/* CHANGE is 1 before a thread blocks its signals, and -1 once it has restored
   them. */
void pp_count_busy_threads(int change);

#endif
