/* Sends commands to a running process through the mailbox in its recording. */
#ifndef READER_MAILBOX_H
#define READER_MAILBOX_H

#include <stdbool.h>
#include <sys/types.h>

struct answer {
    bool is_done;
    const char *text; /* the reason, if it is not done */
};

/* Makes the process run a command, and returns its answer. Ends profplug with a message if the
   process cannot be reached. */
struct answer ask_process(pid_t pid, const char *command);

#endif
