/* The client's end of a running process's mailbox. */
#ifndef READER_MAILBOX_H
#define READER_MAILBOX_H

#include <stdbool.h>
#include <sys/types.h>

struct answer {
    bool is_done;
    const char *text; /* the reason, if it is not done */
};

/* Has the process run a command. Ends this one, saying why, if the process cannot be reached. */
struct answer ask_process(pid_t pid, const char *command);

#endif
