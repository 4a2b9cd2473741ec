/* glibc's swapcontext keeps nothing below its caller's frame, and programs rely on that: coroutines
   that share a stack copy theirs out before the call. So the return address and the caller's stack
   pointer travel in r8 and r9, which glibc saves in the context, and rcx and rdx vouch for them. An
   interposed swapcontext may lose all four, but needs the stack kept, and so the copies there. */
        .text
#ifndef PROFPLUG_STATIC
        .hidden __wrap_swapcontext
#endif
        .globl __wrap_swapcontext
        .type __wrap_swapcontext, @function

#define CALLER_SP 0
#define SEAL 8
#define RESULT 16
#define FRAMES 32

/* The frame's address is the word at the stack pointer. */
#define CFA_IS_AT_SP .cfi_escape 0x0f, 3, 0x77, CALLER_SP, 0x06

/* Leaves in rax what rdx must hold. */
.macro vouch
        lea (%r8, %r9, 2), %rax
        xor %rcx, %rax
        imul $0x61c88647, %rax, %rax
        add %rsp, %rax
.endm

__wrap_swapcontext:
        .cfi_startproc
        sub $24, %rsp
        .cfi_def_cfa_offset 32
        mov %rdi, (%rsp)
        mov %rsi, 8(%rsp)
        call pp_room_for_frames
        lea 32(%rsp), %r9
        .cfi_def_cfa %r9, 0
        add $FRAMES + 15, %rax
        and $-16, %rax
        sub %rax, %rsp
        mov %r9, CALLER_SP(%rsp)
        CFA_IS_AT_SP
        lea FRAMES(%rsp), %rdi
        call pp_set_frames_aside

        mov %rax, SEAL(%rsp)
        mov %rax, %rcx
        mov CALLER_SP(%rsp), %r9
        mov -8(%r9), %r8
        mov -32(%r9), %rdi
        mov -24(%r9), %rsi
        vouch
        mov %rax, %rdx
        mov pp_real_swapcontext(%rip), %rax
        call *(%rax)

        mov %eax, RESULT(%rsp)
        vouch
        cmp %rax, %rdx
        jne 1f
        mov %rcx, SEAL(%rsp)
        mov %r9, CALLER_SP(%rsp)
        mov %r8, -8(%r9)
1:      lea FRAMES(%rsp), %rdi
        mov CALLER_SP(%rsp), %rsi
        sub %rdi, %rsi
        mov SEAL(%rsp), %rdx
        call pp_put_frames_back
        mov RESULT(%rsp), %eax
        mov CALLER_SP(%rsp), %rcx
        lea -8(%rcx), %rsp
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc

        .section .note.GNU-stack, "", @progbits
