/* The functions that the runtime stands in for, and how calls come to reach it. */
#ifndef PROFPLUG_RUNTIME_WRAPPERS_H
#define PROFPLUG_RUNTIME_WRAPPERS_H

#include "base/system.h"

enum pp_call_id {
#define PP_ANY_CALL(name) PP_CALL_##name,
#include "profplug/wrapped_calls.def"
    PP_CALL_COUNT,
};

/* Every wrapped function takes integers and pointers only, so one type serves for passing any of
   their calls on. An int argument or result is the low half of its long. */
typedef long pp_real_function(long, ...);

extern pp_real_function *pp_real[PP_CALL_COUNT];

/* Sends the calls that WORDS need to their wrappers: from all loaded code, and all loaded later. */
void pp_bind_wrappers(uint32_t words);

struct pp_call {
    pp_real_function *real;
    long arguments[6];
    uintptr_t caller;
};

PP_INLINE long pp_pass_on(const struct pp_call *call) {
    const long *a = call->arguments;
    return call->real(a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* The return address of a held tail call. */
extern const char pp_after_held_call[];

/* Where the running function was called from: its return address, or the jump of a held tail call,
   whose address lies just above its frame. */
#define PP_CALLER                                                                                  \
    (__builtin_return_address(0) == pp_after_held_call                                             \
         ? *(const uintptr_t *)((char *)__builtin_dwarf_cfa() + PP_HELD_JUMP_ABOVE_CALLEE)         \
         : (uintptr_t)__builtin_return_address(0))

#ifdef PROFPLUG_STATIC
#define PP_WRAPPER __attribute__((visibility("default")))
#else
#define PP_WRAPPER
#endif

/* Defines the wrapper of NAME. BODY is an expression that may use `call`. */
#define PP_DEFINE_WRAPPER(name, body)                                                              \
    PP_WRAPPER long __wrap_##name(long a, long b, long c, long d, long e, long f) {                \
        struct pp_call call = {pp_real[PP_CALL_##name], {a, b, c, d, e, f}, PP_CALLER};            \
        return body;                                                                               \
    }

#endif
