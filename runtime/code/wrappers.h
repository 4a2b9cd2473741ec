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

/* libc's own function, where pp_real may be that of a library that stands in for it. */
pp_real_function *pp_in_libc(enum pp_call_id call);

bool pp_is_libcs_own(enum pp_call_id call);

/* The registers that unwinding needs, as they were at a call. */
struct pp_caller {
    uintptr_t pc, sp, fp;
};

/* The call of the running function. Asking for its frame's address makes it save the caller's frame
   pointer there. */
#define PP_CALLER                                                                                  \
    ((struct pp_caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),  \
                        *(const uintptr_t *)__builtin_frame_address(0)})

struct pp_call {
    pp_real_function *real;
    long arguments[6];
    const struct pp_caller *caller;
    /* The last two columns of its row in wrapped_calls.def, as each family names them. */
    union {
        int kind, api, size;
    };
    union {
        int argument, mode, count;
    };
};

PP_INLINE long pp_pass_on(const struct pp_call *call) {
    const long *a = call->arguments;
    return call->real(a[0], a[1], a[2], a[3], a[4], a[5]);
}

#ifdef PROFPLUG_STATIC
#define PP_WRAPPER __attribute__((visibility("default")))
#else
#define PP_WRAPPER
#endif

/* Defines the wrapper of NAME. BODY is an expression that may use `call`. */
#define PP_DEFINE_ROW_WRAPPER(name, first_column, second_column, body)                             \
    PP_WRAPPER long __wrap_##name(long a, long b, long c, long d, long e, long f) {                \
        struct pp_call call = {pp_real[PP_CALL_##name],                                            \
                               {a, b, c, d, e, f},                                                 \
                               &PP_CALLER,                                                         \
                               {first_column},                                                     \
                               {second_column}};                                                   \
        return body;                                                                               \
    }
#define PP_DEFINE_WRAPPER(name, body) PP_DEFINE_ROW_WRAPPER(name, 0, 0, body)

#endif
