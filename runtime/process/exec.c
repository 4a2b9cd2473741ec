/* The wrappers of exec. One that succeeds ends the recording, and one that fails changes
   nothing. */
#include "process/exec.h"

#include "base/clock.h"
#include "cpu/sampler.h"
#include "descriptors/exec_leaks.h"
#include "process/start.h"

#include <stdarg.h>

static long pass_on_trimmed(const struct pp_call *call) {
    if (!pp.tracked || pp_local.suspensions || !pp_is_recorded_process())
        return pp_pass_on(call);
    pp_settle_samples();
    pp_refine_clock(true);
    pp_shared_add(&pp.header->execs_under_way, 1);
    pp_remove_if_left_by_attach();
    size_t length = pp_trim_recording();
    long result = pp_pass_on(call);
    pp_shared_add(&pp.header->execs_under_way, -1);
    pp_untrim_recording(length);
    return result;
}

long pp_pass_on_exec(const struct pp_call *call, long program) {
    pp_report_exec((const char *)program, call->caller);
    long result = pass_on_trimmed(call);
    pp_withdraw_exec();
    return result;
}

PP_DEFINE_WRAPPER(execve, pp_pass_on_exec(&call, a))
PP_DEFINE_WRAPPER(execveat, pp_pass_on_exec(&call, b))
PP_DEFINE_WRAPPER(fexecve, pp_pass_on_exec(&call, 0))
PP_DEFINE_WRAPPER(execv, pp_pass_on_exec(&call, a))
PP_DEFINE_WRAPPER(execvp, pp_pass_on_exec(&call, a))
PP_DEFINE_WRAPPER(execvpe, pp_pass_on_exec(&call, a))

/* Variable arguments cannot be passed on, so this calls the version that takes an array. It is
   libc's own, since libc's execl does not reach a library that stands in for execv. */
static int exec_list(enum pp_call_id with_array, const char *file, const char *first, va_list *rest,
                     const struct pp_caller *caller) {
    va_list counted;
    va_copy(counted, *rest);
    size_t count = 1;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);

    const char *arguments[count];
    arguments[0] = first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(*rest, const char *);
    char **environment = with_array == PP_CALL_execve ? va_arg(*rest, char **) : NULL;
    struct pp_call call = {.real = pp_in_libc(with_array),
                           .arguments = {(long)file, (long)arguments, (long)environment},
                           .caller = caller};
    return (int)pp_pass_on_exec(&call, (long)file);
}

#define DEFINE_LIST_WRAPPER(name, with_array)                                                      \
    PP_WRAPPER int __wrap_##name(const char *file, const char *first, ...) {                       \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(PP_CALL_##with_array, file, first, &rest, &PP_CALLER);              \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_LIST_WRAPPER(execl, execv)
DEFINE_LIST_WRAPPER(execlp, execvp)
DEFINE_LIST_WRAPPER(execle, execve)
