#include "control/mailbox.h"

#include "base/recording.h"
#include "control/commands.h"

#include <linux/futex.h>

static PP_PER_RECORDING struct pp_mailbox *mailbox;

bool pp_open_mailbox(void) {
    pp_enter_critical();
    if ((mailbox = pp_begin_record(sizeof *mailbox)))
        pp_publish(&pp.header->mailbox, pp_ref_of(pp_finish(mailbox, PP_MAILBOX)));
    pp_leave_critical();
    return mailbox;
}

uint32_t *pp_mailbox_bell(void) {
    return mailbox ? &mailbox->state : NULL;
}

uint32_t pp_answer_mailbox(void) {
    uint32_t state = mailbox ? pp_load(&mailbox->state) : PP_IDLE;
    if (state != PP_ASKED ||
        !__atomic_compare_exchange_n(&mailbox->state, &state, PP_WORKING, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_ACQUIRE))
        return state;
    mailbox->command[sizeof mailbox->command - 1] = '\0';
    mailbox->status = pp_run_command(mailbox->command, mailbox->reply, sizeof mailbox->reply);
    pp_publish(&mailbox->state, PP_ANSWERED);
    pp_syscall(SYS_futex, &mailbox->state, FUTEX_WAKE, INT32_MAX);
    return PP_ANSWERED;
}
