#include "paths/counters.h"

#include "base/recording.h"

static PP_PER_RECORDING struct pp_map described;

void pp_describe_counter(const struct pp_counter_row *row, bool is_estimate) {
    pp_enter_critical();
    struct pp_counter draft = {.record.type = PP_COUNTER,
                               .name = pp_intern(row->name),
                               .description = pp_intern(row->description),
                               .word = pp_intern(row->word),
                               .resource = row->resource,
                               .unit = row->unit,
                               .kind = row->kind};
    struct pp_counter *counter =
        pp_add_record(&described, (uintptr_t)row, &draft.record, sizeof draft, sizeof draft);
    if (counter && is_estimate)
        counter->is_estimate = true;
    pp_leave_critical();
}
