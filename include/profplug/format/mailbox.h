/* How `profplug ctl` talks to a process: a record in its recording, which only the owner can write.

   A client claims the mailbox by changing `client` to its pid, from 0 or from FUTEX_OWNER_DIED: the
   word is a robust futex, which the kernel marks if the client dies. It writes `command`, sets
   `state` to PP_ASKED and wakes the futex there. The runtime changes that to PP_WORKING, then
   writes `status` and `reply`, sets PP_ANSWERED and wakes the futex. A client that gives up changes
   PP_ASKED back to PP_IDLE, so that a stopped process does not act later. */
#ifndef PROFPLUG_FORMAT_MAILBOX_H
#define PROFPLUG_FORMAT_MAILBOX_H

#include "records.h"

enum pp_mailbox_state { PP_IDLE, PP_ASKED, PP_WORKING, PP_ANSWERED };

struct pp_mailbox {
    struct pp_record record;
    uint32_t state; /* enum pp_mailbox_state */
    int32_t client;
    int32_t status;     /* 0 for done, else the reply says why not */
    char command[4608]; /* words split by spaces; a backslash makes the next byte plain */
    char reply[6144];
};

#endif
