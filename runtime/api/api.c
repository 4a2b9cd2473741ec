#include "api/api.h"

#include "api/calls.h"
#include "api/names.h"
#include "declared/hooks.h"

_Static_assert(offsetof(struct profplug_api, hooks) == PP_HOOKS_OFFSET, "the plugin counts on it");

static const struct profplug_api api = {
    .size = sizeof api,
    .values = pp_api_values,
    .bytes = pp_api_bytes,
    .text = pp_api_text,
    .begin = pp_api_begin,
    .end = pp_api_end,
    .leave = pp_api_leave,
    .count = pp_api_count,
    .lap = pp_api_lap,
    .command = pp_api_command,
    .get = pp_api_get,
    .set = pp_api_set,
    .hooks = pp_hooks,
};

void pp_offer_api(struct pp_bootstrap *bootstrap) {
    pp_forget_literals();
    pp_calibrate_stopwatches();
    pp_publish(&bootstrap->api, &api);
}
