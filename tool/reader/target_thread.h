/* One interface to a thread that is inspected as a debugger would: in a running process, or in a
   core file. */
#ifndef READER_TARGET_THREAD_H
#define READER_TARGET_THREAD_H

#include "reader/blocked.h"
#include "symbols/core_file.h"

struct target_thread {
    const struct core_file *core; /* or NULL */
    pid_t pid, tid;               /* as in the core file, or else as in /proc */
};

/* For a running process, these call the matching functions of blocked.h and symbols/outside.h. */
struct blocked_call target_blocked_call(const struct target_thread *thread);
bool target_has_stayed_blocked(const struct target_thread *thread, const struct blocked_call *call);
bool target_read(const struct target_thread *thread, uint64_t address, void *bytes, size_t size);
/* A core file does not say which mappings were shared, so any may have been. */
struct mapped_range target_mapping(const struct target_thread *thread, uint64_t address);
const char *target_variable(const struct target_thread *thread, uint64_t address);
/* Lists the thread's struct outside_frames. Returns false if there are none, or if the thread has
   moved on from `call`. */
bool target_unwind(const struct target_thread *thread, const struct blocked_call *call,
                   struct list *frames);

/* Whether it is certain that no thread of this process gets `own_id` from gettid. */
bool target_lacks_thread(const struct target_thread *thread, pid_t own_id);

#endif
