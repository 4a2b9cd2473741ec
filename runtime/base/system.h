/* The processor and the kernel, reached without libc.

   Probes run with the program's vector registers live and must leave errno alone. So the runtime is
   built to use general registers only, and what a probe can reach makes its own system calls. */
#ifndef PROFPLUG_RUNTIME_SYSTEM_H
#define PROFPLUG_RUNTIME_SYSTEM_H

#include "base/assert.h"

#include <stddef.h>
#include <sys/syscall.h>

#ifdef __x86_64__
#include "base/x86_64.h"
#else
#include "base/aarch64.h"
#endif

#define PP_INLINE static inline __attribute__((always_inline))
#define pp_likely(condition) __builtin_expect(!!(condition), 1)
#define pp_unlikely(condition) __builtin_expect(!!(condition), 0)

/* Keeps the order of memory accesses as a signal handler, or a reader after SIGKILL, sees it. */
#define pp_in_order() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define pp_load(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define pp_publish(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define pp_shared_add(place, amount) __atomic_add_fetch(place, amount, __ATOMIC_RELAXED)

/* Returns the kernel's result: a negated errno on failure. It obeys base/filters.h. */
long pp_system_call(long number, long a, long b, long c, long d, long e, long f);
#define pp_syscall(...) PP_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define PP_SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                           \
    pp_system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* For a variable that describes the current recording: a forked child starts with it zeroed. */
#define PP_PER_RECORDING __attribute__((section("profplug_per_recording")))

extern size_t pp_page_size;

PP_INLINE uintptr_t pp_round_up(uintptr_t value, uintptr_t power_of_two) {
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/* Zeroed private pages, or null. */
void *pp_map_pages(size_t size);
void pp_unmap_pages(void *pages, size_t size);

/* Sets the protection of the pages that hold [START, END). Returns 0 or a negated errno. */
long pp_protect(uintptr_t start, uintptr_t end, int protection);

/* Blocks every signal, and returns the mask to restore. */
uint64_t pp_block_signals(void);
void pp_restore_signals(uint64_t mask);

/* These block and unblock signals too, but they nest, and only the outermost pair makes system
   calls. Between them signals are said to be held. */
void pp_hold_signals(void);
void pp_release_signals(void);

bool pp_holds_signals(void);

/* Marks signals as held in a handler that the kernel has entered with all blocked. CHANGE is 1 at
   its start, and -1 at its end. */
void pp_count_signals_held(int change);

/* Whether the word at ADDRESS can be read. Only while signals are held. */
bool pp_is_readable(uintptr_t address);
/* The same at any time, for a pointer that the program may have got wrong. */
bool pp_can_read(const void *start, size_t size);

/* A futex lock, which is free when its word is 0. It does not nest. */
void pp_lock_word(uint32_t *lock);
void pp_unlock_word(uint32_t *lock);

/* All tables change within the one critical section. It blocks signals, so a handler can neither
   meet a table half changed nor jump out with the lock held. It nests. Fast paths only read. */
void pp_enter_critical(void);
void pp_leave_critical(void);
bool pp_is_in_critical(void);
/* Unlocks it in a forked child, where the thread that held it does not exist. */
void pp_free_critical_section(void);

/* Allocates zeroed private memory, aligned to a cache line, that is never freed. On failure it
   returns null, and the recording stops growing. Only within the critical section. */
void *pp_allocate(size_t size);

/* In a forked child: zeroes every PP_PER_RECORDING variable. */
void pp_forget_recording(void);

#endif
