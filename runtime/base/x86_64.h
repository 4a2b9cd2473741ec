/* What the runtime needs of an x86-64 processor. */
#ifndef PROFPLUG_RUNTIME_X86_64_H
#define PROFPLUG_RUNTIME_X86_64_H

#include "profplug/format.h"

#include <cpuid.h>
#include <setjmp.h>

/* For a function that a hook calls off its fast path: the hook need not save registers for it. */
#define PP_KEEPS_REGISTERS __attribute__((no_caller_saved_registers, noinline))
/* For a function that a hook can reach and that calls libc: hooks run on a misaligned stack. */
#define PP_ALIGNS_STACK __attribute__((force_align_arg_pointer, noinline))

/* Defines a hook, which a probe calls with every register live. BODY may use `sp`, and `function`,
   which is the last four bytes of the instruction before the call. */
#define PP_HOOK(name, body)                                                                        \
    PP_KEEPS_REGISTERS __attribute__((aligned(32))) void name(void) {                              \
        __attribute__((unused)) uint32_t function =                                                \
            *(const pp_unaligned32 *)((char *)__builtin_return_address(0) - 10);                   \
        __attribute__((unused)) uintptr_t sp = (uintptr_t)__builtin_dwarf_cfa();                   \
        body;                                                                                      \
    }
typedef uint32_t pp_unaligned32 __attribute__((aligned(1), may_alias));

enum {
    PP_HOLD_GAP = 16,      /* see hooks_x86_64.S */
    PP_HELD_JUMP_SLOT = 8, /* how far below a held frame's sp the address of its jump lies */
    PP_HELD_JUMP_ABOVE_CALLEE = 0, /* and how far above the frame of the function it leads to */
    PP_RETURN_SEARCH_WORDS = 32,
    PP_COUNTER_CLOCK = PP_CLOCK_TSC,
};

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

/* Starts a thread in FUNCTION, which never returns. Returns its id or a negated errno. */
static inline long pp_clone(long flags, void *stack, void *thread_pointer, void (*function)(void)) {
    long result = SYS_clone;
    register void *r8 __asm__("r8") = thread_pointer;
    __asm__ volatile("syscall; test %%eax, %%eax; jnz 1f; xor %%ebp, %%ebp; call *%%rbx; 1:"
                     : "+a"(result)
                     : "D"(flags), "S"(stack), "r"(r8), "b"(function)
                     : "rcx", "r11", "memory");
    return result;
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

/* One instruction each, so no signal handler comes between the read and the write; but with no lock
   prefix, since other threads never write there. */
static inline uint32_t pp_own_fetch_add(uint32_t *counter, uint32_t amount) {
    __asm__ volatile("xaddl %0, %1" : "+r"(amount), "+m"(*counter));
    return amount;
}

static inline void pp_own_add(uint64_t *counter, uint64_t amount) {
    __asm__ volatile("addq %1, %0" : "+m"(*counter) : "er"(amount));
}

/* For many kilobytes, which this clears without reading them into the cache first. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the asm writes there */
static inline void pp_zero_words(uint64_t *words, uint64_t count) {
    __asm__ volatile("rep stosq" : "+D"(words), "+c"(count) : "a"(0L) : "memory");
}

static inline uintptr_t pp_thread_pointer(void) {
    uintptr_t pointer = 0;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* The stack pointer that a longjmp to PLACE restores. glibc scrambles it with a per-process key. */
static inline uintptr_t pp_sp_after_jump(const struct __jmp_buf_tag *place) {
    uintptr_t sp = (uintptr_t)place->__jmpbuf[6];
    __asm__("ror $17, %0; xor %%fs:0x30, %0" : "+r"(sp));
    return sp;
}

#endif
