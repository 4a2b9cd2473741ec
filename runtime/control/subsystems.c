#include "control/subsystems.h"

const struct pp_subsystem *const pp_subsystems[PP_SUBSYSTEM_COUNT] = {
#define PP_SUBSYSTEM(folder) &pp_##folder##_subsystem,
#include "subsystems.def"
};

void pp_describe_counters_of(uint32_t words) {
    for (int i = 0; i < PP_SUBSYSTEM_COUNT; i++)
        for (const struct pp_counter_row *row = pp_subsystems[i]->counters; row && row->name; row++)
            if (row->words & words)
                pp_describe_counter(row, row->estimating_words & words);
}
