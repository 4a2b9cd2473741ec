/* The wrappers of calls that leave frames without returning from them. Plugin-built code repairs
   its own stack where control arrives; these also serve when a library is what catches. */
#include "base/text.h"
#include "code/wrappers.h"
#include "paths/shadow.h"

#include <ucontext.h>

enum { MOST_FRAMES_ON_STACK = 64 };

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

struct saved_frames {
    struct pp_frame *frames;
    uint32_t depth;
    const struct pp_seat *seat;
    int32_t pid;
};

/* Out of line: the thread may have changed, and with it the address of pp_local. */
__attribute__((noipa)) static void put_back(const struct saved_frames *saved) {
    if (pp_thread_records())
        pp_replace_frames(saved->frames, saved->depth,
                          saved->seat == pp_local.seat && saved->pid == pp.header->pid);
}

/* Each context's frames wait on its own stack. One that starts afresh starts a new path. */
PP_WRAPPER int __wrap_swapcontext(ucontext_t *from, const ucontext_t *to) {
    if (!pp.tracked || !pp_thread_records())
        return (int)pp_real[PP_CALL_swapcontext]((long)from, to);
    struct saved_frames saved = {NULL, pp_depth(), pp_local.seat, pp.header->pid};
    size_t size = saved.depth * sizeof *saved.frames;
    bool is_deep = saved.depth > MOST_FRAMES_ON_STACK;
    struct pp_frame nearby[is_deep ? 1 : saved.depth + 1];
    saved.frames = is_deep ? pp_map_pages(size) : nearby;
    saved.depth = saved.frames ? saved.depth : 0;
    pp_copy(saved.frames, pp_frames(), saved.depth * sizeof *saved.frames);
    pp_replace_frames(NULL, 0, false);

    int result = (int)pp_real[PP_CALL_swapcontext]((long)from, to);
    put_back(&saved);
    if (is_deep && saved.frames)
        pp_unmap_pages(saved.frames, size);
    return result;
}
