/* Looking at the text that the command prints. */
#ifndef TOOL_READING_H
#define TOOL_READING_H

#include "support/support.h"

/* The output of profplug with these arguments, which must succeed and fit 100 columns, with each
   run of spaces as one. */
PRINTF(1) char *screen_of(const char *format, ...);

/* The command must exit with 2, and name the cause. */
void expect_refusal(const char *command, const char *cause);

/* "file.c:12" for the first line of $PROGRAMS/tool/FILE that has `text`, from `function` on. */
char *source_line(const char *file, const char *function, const char *text);

/* Waits until a running process shows this many threads waiting for locks. */
void await_waiters(pid_t pid, int64_t count);

#endif
