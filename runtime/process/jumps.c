/* The wrappers of calls that leave frames without returning from them. Plugin-built code repairs
   its own stack where control arrives; these also serve when a library is what catches. */
#include "code/wrappers.h"
#include "probes/frames.h"

static long jump(const struct pp_call *call) {
    if (pp.tracked && pp_local.seat)
        pp_leave_frames_below(pp_sp_after_jump((const struct __jmp_buf_tag *)call->arguments[0]));
    return pp_pass_on(call);
}

PP_DEFINE_WRAPPER(longjmp, jump(&call))
PP_DEFINE_WRAPPER(_longjmp, jump(&call))
PP_DEFINE_WRAPPER(siglongjmp, jump(&call))
PP_DEFINE_WRAPPER(__longjmp_chk, jump(&call))

PP_WRAPPER long __wrap___cxa_begin_catch(long exception) {
    if (pp_local.seat)
        pp_leave_frames_below((uintptr_t)__builtin_dwarf_cfa());
    return pp_real[PP_CALL___cxa_begin_catch](exception);
}
