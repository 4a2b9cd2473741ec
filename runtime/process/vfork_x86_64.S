/* The child runs on the parent's stack, so the return address waits in the thread's own storage. */
#include <cet.h>

        .text
#ifndef PROFPLUG_STATIC
        .hidden __wrap_vfork
#endif
        .globl __wrap_vfork
        .type __wrap_vfork, @function
__wrap_vfork:
        .cfi_startproc
        _CET_ENDBR
        mov (%rsp), %rdi
        sub $8, %rsp
        .cfi_def_cfa_offset 16
        call pp_before_vfork
        add $16, %rsp
        .cfi_def_cfa_offset 0
        .cfi_undefined rip
        call *%rax
        push %rax
        push %rax
        mov %eax, %edi
        call pp_after_vfork
        mov %rax, %rcx
        pop %rax
        pop %rax
        test %eax, %eax
        jz 1f
        push %rcx
        ret
        /* The child also shares the processor's shadow stack, whose entry the parent still needs. */
1:      notrack jmp *%rcx
        .cfi_endproc

        .section .note.GNU-stack, "", @progbits
