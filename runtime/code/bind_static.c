/* In a static link, the linker's --wrap has done the binding. */
#include "code/wrappers.h"

#define PP_IF_PRESENT(row)
#define PP_ANY_CALL(name) pp_real_function __real_##name;
#include "profplug/wrapped_calls.def"

pp_real_function *pp_real[PP_CALL_COUNT] = {
#define PP_IF_PRESENT(row)
#define PP_ANY_CALL(name) [PP_CALL_##name] = __real_##name,
#include "profplug/wrapped_calls.def"
};

void pp_bind_wrappers(uint32_t words) {
    (void)words;
}
