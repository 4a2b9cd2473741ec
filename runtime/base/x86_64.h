/* What the runtime needs of an x86-64 processor. */
#ifndef PROFPLUG_RUNTIME_X86_64_H
#define PROFPLUG_RUNTIME_X86_64_H

#include "profplug/format.h"

#include <cpuid.h>
#include <sys/ucontext.h>

/* For a function that a hook calls off its fast path: the hook need not save registers for it. */
#define PP_KEEPS_REGISTERS __attribute__((no_caller_saved_registers, noinline))
/* For a function that a hook can reach and that calls libc: hooks run on a misaligned stack. */
#define PP_ALIGNS_STACK __attribute__((force_align_arg_pointer, noinline))

typedef uint32_t pp_unaligned32 __attribute__((aligned(1), may_alias));

enum { PP_COUNTER_CLOCK = PP_CLOCK_TSC };

/* DWARF's numbers of the registers that unwinding follows. */
enum { PP_FP_REGISTER = 6, PP_SP_REGISTER = 7, PP_PC_REGISTER = 16, PP_REGISTER_COUNT = 17 };

#define PP_VDSO_CLOCK "__vdso_clock_gettime"

static inline long pp_syscall6(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline pp_ticks pp_read_counter(void) {
    return __builtin_ia32_rdtsc();
}

static inline bool pp_counter_is_steady(void) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid(0x80000007, &a, &b, &c, &d) && (d & (1 << 8));
}

static inline void pp_name_processor(uint32_t name[13]) {
    for (size_t i = 0; i < 3; i++)
        __cpuid(0x80000002 + i, name[4 * i], name[4 * i + 1], name[4 * i + 2], name[4 * i + 3]);
    name[12] = 0;
}

/* These add to a counter that only the calling thread writes. Each is one instruction, so no signal
   handler can come between the read and the write, and neither needs a lock prefix. */
static inline uint32_t pp_own_fetch_add(uint32_t *counter, uint32_t amount) {
    __asm__ volatile("xaddl %0, %1" : "+r"(amount), "+m"(*counter));
    return amount;
}

static inline void pp_own_add(uint64_t *counter, uint64_t amount) {
    __asm__ volatile("addq %1, %0" : "+m"(*counter) : "er"(amount));
}

/* Zeroes many kilobytes, without reading them into the cache first. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the asm writes there */
static inline void pp_zero_words(uint64_t *words, uint64_t count) {
    __asm__ volatile("rep stosq" : "+D"(words), "+c"(count) : "a"(0L) : "memory");
}

static inline uintptr_t pp_thread_pointer(void) {
    uintptr_t pointer = 0;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* A return address as it was before pointer authentication signed it. */
static inline uintptr_t pp_strip_signature(uintptr_t address) {
    return address;
}

/* The value of register NUMBER where a signal interrupted the thread. */
static inline uintptr_t pp_register_in(const ucontext_t *context, unsigned number) {
    static const uint8_t places[PP_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return (uintptr_t)context->uc_mcontext.gregs[places[number]];
}

/* The address that a context fresh from makecontext would return to. */
static inline uintptr_t pp_return_address_in(const ucontext_t *context) {
    return *(const uintptr_t *)pp_register_in(context, PP_SP_REGISTER);
}

/* glibc's spinlocks count down from 1 here. */
enum { PP_FREE_SPINLOCK = 1 };

#endif
