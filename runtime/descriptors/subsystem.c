/* `fd`: descriptors, from their opening to their closing. */
#include "paths/subsystem.h"

#include "descriptors/audit.h"
#include "descriptors/table.h"
#include "paths/tally.h"

static const struct pp_counter_row counters[] = {
    {"FD_USED", "Descriptors created", "fd", PP_WORD_FD_USED, PP_DESCRIPTORS, PP_UNIT_COUNT,
     PP_COUNTER_SUM, 0},
    {"FD_LIVE", "Descriptors still open", "fd", PP_WORD_FD_LIVE, PP_DESCRIPTORS, PP_UNIT_COUNT,
     PP_COUNTER_LEVEL, 0},
    {0},
};

static void begin_recording(void) {
    if (pp.tracked & PP_WORD_FD)
        pp_audit_descriptors(PP_FD_INHERITED);
}

/* The level is lowered one descriptor at a time, as by a close, which may be racing with this. */
static void reset(void) {
    for (struct pp_descriptor *at = NULL; (at = pp_next_descriptor(at));) {
        uint16_t open = PP_FD_OPEN;
        if (pp_load(&at->state) != open)
            continue;
        pp_ref gauge = at->gauge;
        if (__atomic_compare_exchange_n(&at->state, &open, PP_FD_UNCOUNTED, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED))
            pp_lower_gauge(gauge, &pp.header->descriptors, 1, 1);
    }
    pp_reset_peak(&pp.header->descriptors);
}

static void reset_record(void *record, enum pp_type type) {
    if (type == PP_CLOSING)
        ((struct pp_closing *)record)->count = 0;
    else if (type == PP_HISTORY)
        PP_ZERO_FROM(struct pp_history, record, slots);
}

static void end_recording(void) {
    if (pp.tracked & PP_WORD_FD)
        pp.header->descriptors_checked = pp_audit_descriptors(PP_FD_UNSEEN);
}

const struct pp_subsystem pp_descriptors_subsystem = {
    .counters = counters,
    .begin_recording = begin_recording,
    .reset = reset,
    .reset_record = reset_record,
    .end_recording = end_recording,
};
