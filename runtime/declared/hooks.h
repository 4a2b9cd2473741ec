/* The hooks of the functions that a track file declares: see profplug/declared.h. */
#ifndef PROFPLUG_RUNTIME_DECLARED_HOOKS_H
#define PROFPLUG_RUNTIME_DECLARED_HOOKS_H

#include "profplug/declared.h"

#include <stdbool.h>

extern const struct pp_hooks pp_hooks[PP_ROLES];

/* The thread is making a long jump, which may leave declared calls unfinished. One that does finish
   later is still counted. */
void pp_abandon_declared_calls(void);

/* ---- Within this folder ---- */

/* False for what failed calls give: a null pointer, one such as MAP_FAILED, a negative number, or
   an unsigned one with every bit set. */
static inline bool pp_is_handle(const void *it, enum pp_handle_type type) {
    enum { LARGEST_ERROR = 4095 };
    if (type == PP_HANDLE_POINTER)
        return (uintptr_t)it + LARGEST_ERROR > LARGEST_ERROR;
    return type == PP_HANDLE_SIGNED ? (intptr_t)it >= 0 : (intptr_t)it != -1;
}

typedef __typeof__(*pp_hooks->enter) pp_enter_hook;
typedef __typeof__(*pp_hooks->leave) pp_leave_hook;

/* locks.c */
pp_enter_hook pp_enter_lock, pp_enter_trylock, pp_enter_unlock, pp_enter_init;
pp_leave_hook pp_leave_lock, pp_leave_unlock;
void pp_abandon_lock_calls(void);

/* allocators.c */
pp_enter_hook pp_enter_alloc, pp_enter_realloc, pp_enter_free, pp_enter_clear;
pp_leave_hook pp_leave_alloc, pp_leave_realloc;
void pp_abandon_allocation(void);

/* handles.c */
pp_enter_hook pp_enter_acquire, pp_enter_release;
pp_leave_hook pp_leave_acquire, pp_leave_release;
void pp_uncount_handles(void);

#endif
