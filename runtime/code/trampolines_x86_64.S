/* What cannot be said in C. */
#define FUNCTION(name) .globl name; .type name, @function; name:

        .text
        .hidden pp_tail_to_probed, pp_tail, pp_after_held_call

/* A tail call's probe jumps here with the address of its jump pushed. To keep the function's frame
   on the shadow stack while a library works for it, the jump is called, and so comes back. */
FUNCTION(pp_tail_to_probed)
        .cfi_startproc
        .cfi_def_cfa_offset 16
        call pp_before_tail_to_probed
        jmp 1f
FUNCTION(pp_tail)
        call pp_before_tail
1:      testb $0x80, 7(%rsp)    /* the hook sets the address's top bit to ask for a call */
        jnz 2f
        add $8, %rsp
        .cfi_def_cfa_offset 8
        notrack jmp *-8(%rsp)
        .cfi_def_cfa_offset 16
2:      btrq $63, (%rsp)
        notrack call *(%rsp)
        .globl pp_after_held_call
pp_after_held_call:
        call pp_release_held_frame
        add $8, %rsp
        .cfi_def_cfa_offset 8
        ret
        .cfi_endproc

/* The child runs on the parent's stack, so the return address waits in the thread's own storage. */
#ifndef PROFPLUG_STATIC
        .hidden __wrap_vfork
#endif
FUNCTION(__wrap_vfork)
        .cfi_startproc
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
        notrack jmp *%rcx
        .cfi_endproc

        .section .note.GNU-stack, "", @progbits
