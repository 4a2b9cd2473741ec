/* Descriptors that reach another program though nothing passed them on. PROGRAM may be null. */
#ifndef PROFPLUG_RUNTIME_EXEC_LEAKS_H
#define PROFPLUG_RUNTIME_EXEC_LEAKS_H

#include "code/wrappers.h"

#include <spawn.h>

/* The program has shown that it means to pass FD on, by dup2 or by clearing FD_CLOEXEC. */
void pp_note_passed_on(int fd);

/* A child that is started by one call. */
struct pp_spawn {
    const char *program;
    const posix_spawn_file_actions_t *actions; /* or null */
    pp_ticks began;                            /* what was opened later did not reach it */
    bool is_popen;
};

/* The thread must be seated. */
void pp_report_spawn(const struct pp_spawn *spawn, const struct pp_caller *caller);

/* An exec does not return unless it fails, so its leaks are reported first and then taken back. */
void pp_report_exec(const char *program, const struct pp_caller *caller);
void pp_withdraw_exec(void);

/* A vfork child may not write to the recording, so its parent reports for it, at the vfork. */
void pp_begin_vfork(void);
void pp_end_vfork(uintptr_t return_address);

#endif
