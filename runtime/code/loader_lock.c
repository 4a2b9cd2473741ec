#include "code/loader_lock.h"

#include "base/spin_lock.h"

#include <link.h>
#include <time.h>

/* No fork begins while this is taken. */
static pp_spin_lock fork_lock;
static int32_t forks_under_way;

/* A fork handler may load a module, and a signal handler may fork. A thread must not wait for
   itself then. */
static __thread uint16_t fork_holds, own_forks;
static __thread bool has_fork_lock;

/* dl_iterate_phdr holds the loader's lock while it calls this. Returning 1 ends its loop. */
static int call_work(struct dl_phdr_info *object, size_t size, void *work) {
    (void)object;
    (void)size;
    (*(void (**)(void))work)();
    return 1;
}

void pp_hold_forks(void) {
    enum { MOST_SLEEPS = 500, SLEEP_NS = 1000000 };
    if (fork_holds++ || own_forks)
        return;
    has_fork_lock = pp_take_spin_lock(&fork_lock);
    for (int sleeps = 0; sleeps < MOST_SLEEPS && pp_load(&forks_under_way) > 0; sleeps++)
        pp_syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = SLEEP_NS}, NULL);
}

void pp_release_forks(void) {
    if (--fork_holds || !has_fork_lock)
        return;
    has_fork_lock = false;
    pp_free_spin_lock(&fork_lock);
}

void pp_hold_loader_for(void (*work)(void)) {
    pp_hold_forks();
    dl_iterate_phdr(call_work, (void *)&work);
    pp_release_forks();
}

void pp_announce_fork(void) {
    bool is_locked = !own_forks++ && !fork_holds && pp_take_spin_lock(&fork_lock);
    pp_shared_add(&forks_under_way, 1);
    if (is_locked)
        pp_free_spin_lock(&fork_lock);
}

void pp_end_announced_fork(void) {
    pp_shared_add(&forks_under_way, -1);
    own_forks--;
}

void pp_forget_announced_forks(void) {
    forks_under_way = --own_forks;
    pp_free_spin_lock(&fork_lock);
}
