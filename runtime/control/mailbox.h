/* The runtime's end of the mailbox that `profplug ctl` writes to. */
#ifndef PROFPLUG_RUNTIME_MAILBOX_H
#define PROFPLUG_RUNTIME_MAILBOX_H

#include <stdbool.h>
#include <stdint.h>

bool pp_open_mailbox(void);

/* The futex that a client wakes, or null if there is no mailbox. */
uint32_t *pp_mailbox_bell(void);

/* Runs any command that is waiting. Returns the futex's value, on which the caller can sleep until
   the next. */
uint32_t pp_answer_mailbox(void);

#endif
