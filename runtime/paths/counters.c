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
    if (counter) {
        counter->is_estimate |= is_estimate;
        pp_finish(counter, PP_COUNTER);
    }
    pp_leave_critical();
}

void pp_withdraw_counters(void) {
    pp_enter_critical();
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(&described, entry));) {
        struct pp_counter *counter = entry->value;
        pp_publish(&counter->record.type, 0);
        counter->is_estimate = false;
    }
    pp_leave_critical();
}
