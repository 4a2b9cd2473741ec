/* What the runtime needs of the loader and the kernel that C cannot express. */
#include <cet.h>
#include <sys/syscall.h>

#define FUNCTION(name) .globl name; .hidden name; .type name, @function; name:

.macro each_vector_register saves
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
.if \saves
        movaps %xmm\n, 16 * \n(%rsp)
.else
        movaps 16 * \n(%rsp), %xmm\n
.endif
.endr
.endm

        .text
FUNCTION(pp_find_object)
        .cfi_startproc
        push %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
        sub $256, %rsp
        and $-16, %rsp
        each_vector_register 1
        call _dl_find_object@PLT
        each_vector_register 0
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc

/* Debuggers know a signal's frame by this name. */
FUNCTION(pp_return_from_signal)
__restore_rt:
        mov $SYS_rt_sigreturn, %rax
        syscall

        .section .note.GNU-stack, "", @progbits
