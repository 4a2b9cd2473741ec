/* The hooks that C cannot express, or not without saving a dozen registers at every call. Each
   handles the common case and jumps to a hook in hooks.c for the rest. They keep registers below
   the stack pointer, where signal handlers do not write. */
#include "probes/layout_x86_64.h"

#define FUNCTION(name) .globl name; .hidden name; .type name, @function; .p2align 5; name:

/* Where speculative store bypass is off, as on many virtual machines, no load starts until the
   addresses of all earlier stores are known. So what counts is how soon those are found. */

        .section .rodata
        .balign 4
        .globl pp_local_fixups, pp_local_fixups_end
        .hidden pp_local_fixups, pp_local_fixups_end
pp_local_fixups:
        .text

/* An instruction that ends in a field's offset; pp_prepare_hooks adds that of pp_local. */
.macro with_local instruction:vararg
        \instruction
7:      .pushsection .rodata
        .long 7b - 4 - .
        .popsection
.endm

/* Points REGISTER, which holds any offset, at a shortcut. */
.macro shortcut_at register
        with_local and %fs:PP_LOCAL_SHORTCUT_MASK, \register\()d
        with_local add %fs:PP_LOCAL_SHORTCUTS, \register
.endm

.macro restore_three
        mov -8(%rsp), %r8
        mov -16(%rsp), %r9
        mov -24(%rsp), %r10
.endm

/* Counts a call of the function in eax, whose shortcut must have FLAGS. It may use rax and r11.

   The caller's node, by which shortcuts are filed, is three loads away. So a copy is filed by the
   stack pointer and the return address, which are at hand and nearly always tell paths apart. */
.macro count_call flags, pushes, otherwise
        .cfi_startproc
        with_local mov %fs:PP_LOCAL_SHADOW, %r11
        mov %r8, -8(%rsp)
        mov %r9, -16(%rsp)
        mov %r10, -24(%rsp)
        mov 8(%rsp), %r9d
        add %eax, %r9d
        shl $4, %r9d
        add %esp, %r9d
        shortcut_at %r9
        mov (%r11), %r8d
        add $PP_FRAME_BYTES, %r8d
        cmp PP_SHADOW_LIMIT(%r11), %r8d
        jae 4f
        mov 8(%r9), %r10                /* the callee's head */
.if \flags
        or $\flags, %eax
.endif
        cmp %r10d, %eax
        jne 3f
        mov (%r9), %rax
        cmp -PP_FRAME_BYTES(%r11, %r8), %rax
        jne 2f
1:
.if \pushes
        lea 8(%rsp), %r9
        mov %r10, (%r11, %r8)
        mov %r8d, (%r11)
        mov %r10, (%r11, %r8)           /* again: a signal handler may have used the place */
        mov %r9, PP_FRAME_SP(%r11, %r8)
.endif
        mov pp(%rip), %rax
        shr $32, %r10
        shl $PP_UNIT_SHIFT, %r10
        incq PP_NODE_CALLS(%rax, %r10)
        restore_three
        ret

2:      mov %r10d, %eax
3:      mov %r9, -32(%rsp)              /* the copy is another call's, so replace it */
        imul $PP_SHORTCUT_STRIDE / 16, PP_FRAME_NODE - PP_FRAME_BYTES(%r11, %r8), %r9d
        add %eax, %r9d
        shl $4, %r9d
        shortcut_at %r9
        mov 8(%r9), %r10
        cmp %r10d, %eax
        jne 4f
        mov (%r9), %rax
        cmp -PP_FRAME_BYTES(%r11, %r8), %rax
        jne 4f
        mov -32(%rsp), %r9
        movq $0, 8(%r9)
        mov %rax, (%r9)
        mov %r10, 8(%r9)
        jmp 1b

4:      restore_three
        jmp \otherwise
        .cfi_endproc
.endm

FUNCTION(pp_enter_counted)
        count_call 0, 1, pp_enter_any
FUNCTION(pp_enter_throttled)
        count_call PP_UNTIMED_BIT, 1, pp_enter_any
FUNCTION(pp_count_brief)
        count_call 0, 0, pp_count_any

/* Saves two registers, and points r10 at the shadow stack and r11 at its innermost frame. */
.macro find_top_frame otherwise
        mov %r10, -8(%rsp)
        mov %r11, -16(%rsp)
        with_local mov %fs:PP_LOCAL_SHADOW, %r10
        mov (%r10), %r11d
        cmp PP_SHADOW_LIMIT(%r10), %r11d
        jae \otherwise
        add %r10, %r11
.endm

.macro restore_two
        mov -8(%rsp), %r10
        mov -16(%rsp), %r11
.endm

/* Pops the frame at r11, unless its end must be timed. */
.macro pop_untimed otherwise
        testl $PP_UNTIMED_BIT, (%r11)
        jnz 9f
        testl $PP_CLOCKED_WORDS, pp + PP_RUNTIME_COUNTING(%rip)
        jnz \otherwise
9:      subl $PP_FRAME_BYTES, (%r10)
        restore_two
.endm

/* Adds an event for the function in r9 to the trace, as pp_try_trace_function does. It uses rax,
   rdx and r8. At WHEN_FULL, the block at r8 has one more word reserved that is no event. */
.macro trace_function tag, when_full, otherwise
        rdtsc
        shl $32, %rdx
        or %rdx, %rax
        shr $PP_EPOCH_SHIFT, %rdx
        add pp_trace_run(%rip), %rdx
        with_local cmp %fs:PP_LOCAL_EPOCH, %rdx
        jne \otherwise
        with_local mov %fs:PP_LOCAL_BLOCK, %r8
        mov $1, %edx
        xadd %edx, PP_BLOCK_RESERVED(%r8)
        cmp $PP_BLOCK_CAPACITY, %edx
        jae \when_full
        shl $PP_WORD_TIME_SHIFT, %rax
        lea \tag(%rax, %r9, 4), %rax
        mov %rax, PP_BLOCK_FIRST_WORD(%r8, %rdx, 8)
.endm

FUNCTION(pp_enter_traced)
        .cfi_startproc
        with_local mov %fs:PP_LOCAL_SHADOW, %r11
        mov %r8, -8(%rsp)
        mov %r9, -16(%rsp)
        mov %r10, -24(%rsp)
        mov %rdx, -32(%rsp)
        mov (%r11), %r10d
        add $PP_FRAME_BYTES, %r10d
        cmp PP_SHADOW_LIMIT(%r11), %r10d
        jae 1f
        testl $PP_HELD_BIT, -PP_FRAME_BYTES(%r11, %r10)
        jnz 1f
        mov %eax, %r9d
        trace_function PP_ENTER_TAG, 8f, 1f
        lea 8(%rsp), %rax
        mov %r9, (%r11, %r10)
        mov %r10d, (%r11)
        mov %r9, (%r11, %r10)
        mov %rax, PP_FRAME_SP(%r11, %r10)
        mov -32(%rsp), %rdx
        restore_three
        ret
8:      incl PP_BLOCK_UNCOUNTED(%r8)
1:      mov -32(%rsp), %rdx
        restore_three
        jmp pp_enter_any
        .cfi_endproc

.macro restore_six
        mov -24(%rsp), %rax
        mov -32(%rsp), %rdx
        mov -40(%rsp), %r8
        mov -48(%rsp), %r9
        restore_two
.endm

FUNCTION(pp_leave_traced)
        .cfi_startproc
        mov %rax, -24(%rsp)
        mov %rdx, -32(%rsp)
        mov %r8, -40(%rsp)
        mov %r9, -48(%rsp)
        find_top_frame 1f
        mov (%r11), %r9d
        cmp $PP_FUNCTION_BITS, %r9d
        ja 1f
        trace_function PP_EXIT_TAG, 8f, 1f
        subl $PP_FRAME_BYTES, (%r10)
        restore_six
        ret
8:      incl PP_BLOCK_UNCOUNTED(%r8)
1:      restore_six
        jmp pp_leave_any
        .cfi_endproc

FUNCTION(pp_leave_untimed)
        .cfi_startproc
        find_top_frame 1f
        pop_untimed 1f
        ret
1:      restore_two
        jmp pp_leave_any
        .cfi_endproc

/* A tail call's probe jumps to one of these with the address of its jump pushed. To keep the
   function's frame on the shadow stack while a library works for it, the jump is called, and so
   comes back. The hooks in C ask for that by setting the address's top bit. */
FUNCTION(pp_tail_to_probed)
        .cfi_startproc
        .cfi_def_cfa_offset 16
        find_top_frame 1f
        cmpl $PP_SHADOW_FIRST_FRAME, (%r10)
        je 1f
        pop_untimed 1f
.Ljump: add $8, %rsp
        .cfi_def_cfa_offset 8
        notrack jmp *-8(%rsp)
        .cfi_def_cfa_offset 16
1:      restore_two
        call pp_before_tail_to_probed
        jmp .Lobey

.Lask:  restore_two
        call pp_before_tail
.Lobey: btrq $63, (%rsp)
        jc .Lcall
        jmp .Ljump

FUNCTION(pp_tail)
        find_top_frame .Lask
        lea 8(%rsp), %r10
        cmp PP_FRAME_SP(%r11), %r10
        jne .Lask
        testl $PP_HELD_BIT, -PP_FRAME_BYTES(%r11)
        jnz .Lask
        orl $PP_HELD_BIT, (%r11)
        restore_two
.Lcall: notrack call *(%rsp)
        .globl pp_after_held_call
        .hidden pp_after_held_call
pp_after_held_call:
        find_top_frame 2f
        pop_untimed 2f
3:      add $8, %rsp
        .cfi_def_cfa_offset 8
        ret
        .cfi_def_cfa_offset 16
2:      restore_two
        call pp_leave_any
        jmp 3b
        .cfi_endproc

        .section .rodata
pp_local_fixups_end:

        .section .note.GNU-stack, "", @progbits
