/* `track`, and the locks and allocators of a track file, which `lock` and `mem` record. */
#include "paths/subsystem.h"

#include "declared/hooks.h"
#include "declared/pools.h"
#include "paths/tally.h"

static void reset(void) {
    pp_uncount_handles();
    pp_clear_all_pools();
}

static void reset_record(void *record, enum pp_type type) {
    struct pp_declared_resource *resource = record;
    if (type == PP_DECLARED_RESOURCE) {
        resource->acquired = 0;
        pp_reset_peak(&resource->live);
    }
}

const struct pp_subsystem pp_declared_subsystem = {
    .reset = reset,
    .reset_record = reset_record,
};
