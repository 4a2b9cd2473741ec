/* What the runtime needs of an AArch64 processor. x86_64.h explains each part. */
#ifndef PROFPLUG_RUNTIME_AARCH64_H
#define PROFPLUG_RUNTIME_AARCH64_H

#include "profplug/format.h"

#include <sys/ucontext.h>

/* The stub in probes/stub_aarch64.S saves the registers for the hook. */
#define PP_KEEPS_REGISTERS __attribute__((noinline))
#define PP_ALIGNS_STACK

enum { PP_COUNTER_CLOCK = PP_CLOCK_ARM_COUNTER };

enum {
    PP_FP_REGISTER = 29,
    PP_LINK_REGISTER = 30,
    PP_SP_REGISTER = 31,
    PP_PC_REGISTER = 32,
    PP_REGISTER_COUNT = 33,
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

static inline uintptr_t pp_strip_signature(uintptr_t address) {
    register uintptr_t x30 __asm__("x30") = address;
    __asm__("hint 7" : "+r"(x30)); /* xpaclri, which older processors take for a nop */
    return x30;
}

static inline uintptr_t pp_register_in(const ucontext_t *context, unsigned number) {
    const mcontext_t *machine = &context->uc_mcontext;
    return number == PP_PC_REGISTER   ? machine->pc
           : number == PP_SP_REGISTER ? machine->sp
                                      : machine->regs[number];
}

static inline uintptr_t pp_return_address_in(const ucontext_t *context) {
    return pp_register_in(context, PP_LINK_REGISTER);
}

enum { PP_FREE_SPINLOCK = 0 };

#endif
