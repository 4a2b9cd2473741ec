/* Unwinds the stack of another process's thread: from a core file, or from a running process in
   which it is blocked. The thread is neither stopped nor signalled. */
#ifndef SYMBOLS_OUTSIDE_H
#define SYMBOLS_OUTSIDE_H

#include "symbols/core_file.h"

enum outside_frame_kind {
    OUTSIDE_CODE,
    OUTSIDE_SIGNAL, /* the kernel's frame between a handler and what it interrupted */
    OUTSIDE_GAP,    /* comes first if the walk did not reach the stack's base */
};

struct outside_frame {
    enum outside_frame_kind kind;
    struct object_identity object; /* with OUTSIDE_CODE */
    uint64_t address; /* as the object's file counts them, and within the call instruction */
};

struct stopping_point {
    uint64_t sp, pc;
    bool is_in_system_call;
};

/* Adds struct outside_frames, outermost first, without start-up code and profplug's runtime. They
   are valid only if the thread has not run meanwhile. Returns false if it may not be inspected. The
   list of libraries is cached for the latest process, so unwind one process's threads together. */
bool unwind_blocked_thread(pid_t pid, pid_t tid, struct stopping_point point, struct list *frames);
bool unwind_core_thread(const struct core_file *core, pid_t tid, struct list *frames);

/* The name of the variable that starts at an address of the process, or "". */
const char *outside_variable_at(pid_t pid, pid_t tid, uint64_t address);
const char *core_variable_at(const struct core_file *core, uint64_t address);

#endif
