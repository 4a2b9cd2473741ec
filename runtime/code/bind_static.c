/* In a static link the linker does the binding. The plugin's calls of __profplug_NAME get the
   definitions here in place of its own weak stubs. Other code needs the linker's --wrap. */
#include "code/wrappers.h"

#include "base/blind_spots.h"
#include "base/message.h"
#include "base/recording.h"

#define PP_IF_PRESENT(row)
#define PP_ANY_CALL(name)                                                                          \
    extern pp_real_function real_##name __asm__("__real_" #name) __attribute__((weak));            \
    extern pp_real_function unwrapped_##name __asm__(#name);
#include "profplug/wrapped_calls.def"

#ifdef __x86_64__
#define JUMP "endbr64; jmp "
#else
#define JUMP "hint 34; b " /* bti c */
#endif

#define PP_IF_PRESENT(row)
#define PP_HEAP_CALL(name, ...)
#define PP_ANY_CALL(name)                                                                          \
    __asm__(".pushsection .text; .globl __profplug_" #name "; .type __profplug_" #name             \
            ", %function; __profplug_" #name ": .cfi_startproc; " JUMP "__wrap_" #name             \
            "; .cfi_endproc; .popsection");
#include "profplug/wrapped_calls.def"

/* Wrappers may run before anything else in the runtime, so they start with something to call. */
#define PP_IF_PRESENT(row)
#define PP_ANY_CALL(name)                                                                          \
    static long first_##name(long a, long b, long c, long d, long e, long f, long g) {             \
        return (real_##name ? real_##name : unwrapped_##name)(a, b, c, d, e, f, g);                \
    }
#include "profplug/wrapped_calls.def"

pp_real_function *pp_real[PP_CALL_COUNT] = {
#define PP_IF_PRESENT(row)
#define PP_ANY_CALL(name) [PP_CALL_##name] = (pp_real_function *)(void (*)(void))first_##name,
#include "profplug/wrapped_calls.def"
};

void pp_bind_wrappers(uint32_t words) {
    static bool has_complained;
    if (!(words & PP_WORD_MEM) || real_malloc)
        return;
    pp_add_blind_spot(PP_BLIND_STATIC_LINK, PP_MEM_WORDS);
    if ((pp.counting & PP_MEM_WORDS) && !has_complained) {
        pp_say("the heap is not recorded: link with all of $(profplug libs --static)");
        has_complained = true;
    }
}

bool pp_is_libcs_own(enum pp_call_id call) {
    (void)call;
    return false; /* a static link does not show where a function came from */
}

pp_real_function *pp_in_libc(enum pp_call_id call) {
    return pp_real[call];
}
