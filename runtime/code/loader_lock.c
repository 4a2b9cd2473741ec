#include "code/loader_lock.h"

#include "base/recording.h"
#include "base/spin_lock.h"

#include <link.h>
#include <time.h>

/* No fork begins while this is taken. */
static PP_PER_RECORDING pp_spin_lock gate;
static PP_PER_RECORDING int32_t forks_under_way;

static int call_once_for_all(struct dl_phdr_info *object, size_t size, void *work) {
    (void)object;
    (void)size;
    (*(void (**)(void))work)();
    return 1;
}

void pp_hold_loader_for(void (*work)(void)) {
    enum { MOST_NAPS = 500, NAP_NS = 1000000 };
    bool has_gate = pp_take_spin_lock(&gate);
    for (int naps = 0; naps < MOST_NAPS && pp_load(&forks_under_way) > 0; naps++)
        pp_syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    dl_iterate_phdr(call_once_for_all, (void *)&work);
    if (has_gate)
        pp_free_spin_lock(&gate);
}

void pp_announce_fork(void) {
    bool has_gate = pp.tracked && pp_take_spin_lock(&gate);
    pp_shared_add(&forks_under_way, 1);
    if (has_gate)
        pp_free_spin_lock(&gate);
}

void pp_end_announced_fork(void) {
    pp_shared_add(&forks_under_way, -1);
}
