/* A thread that is looked at from outside, in a running process or in a core file. */
#ifndef READER_EXAMINED_H
#define READER_EXAMINED_H

#include "reader/blocked.h"
#include "symbols/core_file.h"

struct examined {
    const struct core_file *core; /* or NULL */
    pid_t pid, tid;               /* in the numbering of the core, or else of /proc */
};

/* These do what their likes in blocked.h and symbols/outside.h do for a running process. */
struct blocked_call examined_call(const struct examined *thread);
bool examined_has_stayed(const struct examined *thread, const struct blocked_call *call);
bool examined_read(const struct examined *thread, uint64_t address, void *bytes, size_t size);
/* A core file does not say which mappings were shared, so any may have been. */
struct mapped_range examined_mapping(const struct examined *thread, uint64_t address);
const char *examined_variable(const struct examined *thread, uint64_t address);
/* False unless it has added true frames. */
bool examined_unwind(const struct examined *thread, const struct blocked_call *call,
                     struct list *frames);

/* Whether the thread's process surely has no thread that knows itself as `own_id`. */
bool examined_lacks_thread(const struct examined *thread, pid_t own_id);

#endif
