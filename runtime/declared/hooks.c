#include "declared/hooks.h"

#include <stddef.h>

const struct pp_hooks pp_hooks[PP_ROLES] = {
    [PP_ROLE_LOCK] = {pp_enter_lock, pp_leave_lock},
    [PP_ROLE_TRYLOCK] = {pp_enter_trylock, pp_leave_lock},
    [PP_ROLE_UNLOCK] = {pp_enter_unlock, pp_leave_unlock},
    [PP_ROLE_INIT] = {pp_enter_init, NULL},
    [PP_ROLE_ALLOC] = {pp_enter_alloc, pp_leave_alloc},
    [PP_ROLE_REALLOC] = {pp_enter_realloc, pp_leave_realloc},
    [PP_ROLE_FREE] = {pp_enter_free, NULL},
    [PP_ROLE_CLEAR] = {pp_enter_clear, NULL},
    [PP_ROLE_ACQUIRE] = {pp_enter_acquire, pp_leave_acquire},
    [PP_ROLE_RELEASE] = {pp_enter_release, pp_leave_release},
};

void pp_abandon_declared_calls(void) {
    pp_abandon_lock_calls();
    pp_abandon_allocation();
}
