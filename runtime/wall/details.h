/* The words that follow a cause, as in [io: read pipe]. Each gives a string record, or 0. */
#ifndef PROFPLUG_RUNTIME_WAIT_DETAILS_H
#define PROFPLUG_RUNTIME_WAIT_DETAILS_H

#include "base/recording.h"

/* TEXT must be a string literal, since it is looked up by its address. */
pp_ref pp_detail(const char *text);

/* DETAIL, followed by what kind of thing descriptor FD of the calling thread is. */
pp_ref pp_add_descriptor_kind(pp_ref detail, int fd);

/* The same for one of another thread, whose table of descriptors the caller does not share. */
pp_ref pp_add_others_descriptor_kind(pp_ref detail, int32_t tid, int fd);

struct pp_system_wait {
    long number;
    const char *name;
    enum pp_cause cause;
    bool has_descriptor;
};

/* Null for a system call that is not known to block. */
const struct pp_system_wait *pp_system_wait_for(long number);

#endif
