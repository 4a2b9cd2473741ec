/* `slow`: the slowest calls of chosen functions. */
#include "paths/subsystem.h"

#include "slow/slow.h"

static void forget_regions(struct pp_seat *seat) {
    if (seat->slow)
        seat->slow->region_count = 0;
}

/* Regions that were open while `slow` was off may have ended unseen. */
static void prepare(uint32_t coming) {
    if (coming & PP_WORD_SLOW)
        for (struct pp_seat *seat = pp_load(&pp_seats); seat; seat = seat->next)
            forget_regions(seat);
}

/* After a reset or a change of settings, any call may be among the slowest again. */
static void start(uint32_t coming) {
    (void)coming;
    for (struct pp_record *record = NULL; pp_counts_slow() && (record = pp_next_record(record));)
        if (pp_load(&record->type) == PP_SLOW_TIMES)
            ((struct pp_slow_times *)record)->worth_keeping = 0;
}

static void reset_record(void *record, enum pp_type type) {
    if (type == PP_SLOW_SUBJECT)
        ((struct pp_slow_subject *)record)->abandoned = 0;
    else if (type == PP_SLOW_TIMES)
        PP_ZERO_FROM(struct pp_slow_times, record, worth_keeping);
    else if (type == PP_SLOW_CALL)
        ((struct pp_slow_call *)record)->ended = 0;
}

const struct pp_subsystem pp_slow_subsystem = {
    .prepare = prepare,
    .start = start,
    .reset_record = reset_record,
    .begin_thread = forget_regions,
};
