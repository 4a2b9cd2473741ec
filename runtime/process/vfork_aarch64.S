/* The child runs on the parent's stack, so the return address waits in the thread's own storage. */
#include "base/aarch64.inc"

#ifndef PROFPLUG_STATIC
        .hidden __wrap_vfork
#endif
        .globl __wrap_vfork
        .type __wrap_vfork, %function
__wrap_vfork:
        .cfi_startproc
        .cfi_undefined x30
        hint 34 /* bti c */
        mov x0, x30
        bl pp_before_vfork
        blr x0
        str x0, [sp, -16]!
        bl pp_after_vfork
        mov x30, x0
        ldr x0, [sp], 16
        ret
        .cfi_endproc
