#include "base/system.h"

#include "base/filters.h"
#include "base/recording.h"
#include "base/text.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>

enum { CHUNK_SIZE = 128 << 10 };
enum { FREE, TAKEN, AWAITED };

size_t pp_page_size;

static PP_PER_RECORDING uint32_t critical_lock;
static PP_PER_RECORDING char *chunk;
static PP_PER_RECORDING size_t chunk_left;

static __thread uint32_t critical_depth, signal_holds;
static __thread uint64_t mask_before_hold;

void *pp_map_pages(size_t size) {
    long pages = pp_syscall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages < 0)
        return NULL;
    /* So that profplug/areas.h knows it for ours. */
    pp_syscall(SYS_madvise, pages, size, MADV_RANDOM);
    return (void *)pages;
}

void pp_unmap_pages(void *pages, size_t size) {
    pp_syscall(SYS_munmap, pages, size);
}

long pp_protect(uintptr_t start, uintptr_t end, int protection) {
    start &= ~(pp_page_size - 1);
    return pp_syscall(SYS_mprotect, start, end - start, protection);
}

uint64_t pp_block_signals(void) {
    uint64_t all = ~0ULL;
    uint64_t before = 0;
    pp_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    return before;
}

void pp_restore_signals(uint64_t mask) {
    pp_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

void pp_lock_word(uint32_t *lock) {
    uint32_t expected = FREE;
    if (__atomic_compare_exchange_n(lock, &expected, TAKEN, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED))
        return;
    while (__atomic_exchange_n(lock, AWAITED, __ATOMIC_ACQUIRE) != FREE)
        pp_syscall(SYS_futex, lock, FUTEX_WAIT_PRIVATE, AWAITED, NULL);
}

void pp_unlock_word(uint32_t *lock) {
    if (__atomic_exchange_n(lock, FREE, __ATOMIC_RELEASE) == AWAITED)
        pp_syscall(SYS_futex, lock, FUTEX_WAKE_PRIVATE, 1);
}

/* A fault with signals blocked kills the process. So a stack that is about to overflow must do so
   now, while the program's handler can still run. */
__attribute__((noinline)) static void touch_stack_ahead(void) {
    enum { MOST_STACK_USED = 1536 };
    volatile char room[MOST_STACK_USED];
    room[0] = 0;
    (void)room[0];
}

void pp_hold_signals(void) {
    if (!signal_holds) {
        touch_stack_ahead();
        pp_count_busy_threads(1);
        uint64_t mask = pp_block_signals();
        mask_before_hold = mask;
    }
    signal_holds++;
}

bool pp_holds_signals(void) {
    return signal_holds;
}

void pp_release_signals(void) {
    pp_assert(signal_holds);
    if (--signal_holds)
        return;
    pp_restore_signals(mask_before_hold);
    pp_count_busy_threads(-1);
}

void pp_count_signals_held(int change) {
    signal_holds += (uint32_t)change;
    pp_count_busy_threads(change);
}

/* This has the kernel read the word, as a set of signals to block. That changes nothing, since all
   are blocked already, and a bad address gives EFAULT. */
bool pp_is_readable(uintptr_t address) {
    pp_assert(pp_holds_signals());
    return address && pp_syscall(SYS_rt_sigprocmask, SIG_BLOCK, address, NULL, sizeof address) == 0;
}

bool pp_can_read(const void *start, size_t size) {
    uintptr_t page = (uintptr_t)start & ~(pp_page_size - 1);
    bool is_readable = true;
    pp_hold_signals();
    for (; is_readable && page < (uintptr_t)start + size; page += pp_page_size)
        is_readable = pp_is_readable(page);
    pp_release_signals();
    return is_readable && page > (uintptr_t)start;
}

void pp_enter_critical(void) {
    pp_hold_signals();
    if (!critical_depth++)
        pp_lock_word(&critical_lock);
}

bool pp_is_in_critical(void) {
    return critical_depth;
}

void pp_leave_critical(void) {
    pp_assert(critical_depth && critical_lock != FREE);
    if (!--critical_depth)
        pp_unlock_word(&critical_lock);
    pp_release_signals();
}

void pp_free_critical_section(void) {
    critical_lock = FREE;
}

static void *map_for_good(size_t size) {
    void *pages = pp_map_pages(size);
    if (!pages)
        pp_stop_growing(-ENOMEM);
    return pages;
}

void *pp_allocate(size_t size) {
    pp_assert(pp_is_in_critical());
    size = pp_round_up(size, PP_UNIT);
    if (size > CHUNK_SIZE / 4)
        return map_for_good(size);
    if (size > chunk_left) {
        char *fresh = map_for_good(CHUNK_SIZE);
        if (!fresh)
            return NULL;
        chunk = fresh;
        chunk_left = CHUNK_SIZE;
    }
    chunk_left -= size;
    chunk += size;
    return chunk - size;
}

void pp_forget_recording(void) {
    extern char state_start[] __asm__("__start_profplug_per_recording");
    extern char state_end[] __asm__("__stop_profplug_per_recording");
    pp_zero(state_start, (uintptr_t)state_end - (uintptr_t)state_start);
    pp_count_busy_threads(signal_holds > 0);
}
