/* What the runtime needs of an AArch64 processor. x86_64.h explains each part. */
#ifndef PROFPLUG_RUNTIME_AARCH64_H
#define PROFPLUG_RUNTIME_AARCH64_H

#include "profplug/format.h"

#include <setjmp.h>

/* pp_call_hook, in hooks_aarch64.S, saves the registers for all hooks. */
#define PP_KEEPS_REGISTERS __attribute__((noinline))
#define PP_ALIGNS_STACK

#define PP_HOOK(name, body)                                                                        \
    void name(__attribute__((unused)) uint32_t function, __attribute__((unused)) uintptr_t sp) {   \
        body;                                                                                      \
    }

enum {
    PP_HOLD_GAP = 32,
    PP_HELD_JUMP_SLOT = 16,
    PP_HELD_JUMP_ABOVE_CALLEE = 16,
    /* A callee keeps its return address at the far end of its frame. */
    PP_RETURN_SEARCH_WORDS = 512,
    PP_COUNTER_CLOCK = PP_CLOCK_ARM_COUNTER,
};

#define PP_VDSO_CLOCK "__kernel_clock_gettime"

static inline long pp_syscall6(long number, long a, long b, long c, long d, long e, long f) {
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

static inline long pp_clone(long flags, void *stack, void *thread_pointer, void (*function)(void)) {
    register long x8 __asm__("x8") = SYS_clone;
    register long x0 __asm__("x0") = flags;
    register void *x1 __asm__("x1") = stack;
    register void *x3 __asm__("x3") = thread_pointer;
    register void (*x5)(void) __asm__("x5") = function;
    __asm__ volatile("svc 0; cbnz x0, 1f; mov x29, 0; blr x5; 1:"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x3), "r"(x5)
                     : "memory");
    return x0;
}

static inline pp_ticks pp_read_counter(void) {
    pp_ticks ticks = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline bool pp_counter_is_steady(void) {
    return true;
}

static inline void pp_name_processor(uint32_t name[13]) {
    __builtin_memcpy(name, "AArch64", sizeof "AArch64");
}

/* AArch64 has no cheaper way than an atomic to add to memory in one step. */
static inline uint32_t pp_own_fetch_add(uint32_t *counter, uint32_t amount) {
    return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

static inline void pp_own_add(uint64_t *counter, uint64_t amount) {
    __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

static inline void pp_zero_words(uint64_t *words, uint64_t count) {
#pragma GCC unroll 8
    for (uint64_t i = 0; i < count; i++)
        words[i] = 0;
}

static inline uintptr_t pp_thread_pointer(void) {
    return (uintptr_t)__builtin_thread_pointer();
}

/* glibc keeps its key private, so it is worked out from a jmp_buf whose sp is known. */
__attribute__((noinline, unused)) static uintptr_t
pp_sp_after_jump(const struct __jmp_buf_tag *place) {
    enum { SP = 13 };
    jmp_buf known;
    uintptr_t sp = 0;
    _setjmp(known);
    __asm__ volatile("mov %0, sp" : "=r"(sp));
    return place->__jmpbuf[SP] ^ known->__jmpbuf[SP] ^ sp;
}

#endif
