/* What the runtime needs of the loader and the kernel that C cannot express. */
#include "base/aarch64.inc"

#include <sys/syscall.h>

.macro each_vector_register operation
        add x9, sp, 16
        \operation {v0.2d - v3.2d}, [x9], 64
        \operation {v4.2d - v7.2d}, [x9], 64
        \operation {v8.2d - v11.2d}, [x9], 64
        \operation {v12.2d - v15.2d}, [x9], 64
        \operation {v16.2d - v19.2d}, [x9], 64
        \operation {v20.2d - v23.2d}, [x9], 64
        \operation {v24.2d - v27.2d}, [x9], 64
        \operation {v28.2d - v31.2d}, [x9], 64
.endm

        .cfi_startproc
FUNCTION(pp_find_object)
        sub sp, sp, 528
        .cfi_def_cfa_offset 528
        str x30, [sp]
        .cfi_offset x30, -528
        each_vector_register st1
        bl _dl_find_object
        each_vector_register ld1
        ldr x30, [sp]
        add sp, sp, 528
        .cfi_restore x30
        .cfi_def_cfa_offset 0
        ret
        .cfi_endproc

/* Unwinders know a signal's frame by these two instructions. */
        .globl pp_return_from_signal
        .hidden pp_return_from_signal
pp_return_from_signal:
        mov x8, SYS_rt_sigreturn
        svc 0
