/* How the functions that a track file declares reach the runtime. The plugin brackets each with two
   hooks, which it finds at the end of the module's profplug_api:

       token = api ? hooks[role].enter(it, context, type) : 0;
       ...the call, or the function's body...
       if (token) hooks[role].leave(token, succeeded, it, size, context, type);

   A call from one unit to another is bracketed twice, and one declared function may call another,
   so the hooks must count such a nest once. An exception leaves as a call that did not succeed. */
#ifndef PROFPLUG_DECLARED_H
#define PROFPLUG_DECLARED_H

#include <stdint.h>

/* New roles go last. */
enum pp_role {
    PP_ROLE_LOCK,
    PP_ROLE_TRYLOCK,
    PP_ROLE_UNLOCK,
    PP_ROLE_INIT,
    PP_ROLE_ALLOC,
    PP_ROLE_REALLOC, /* `enter` is given the old block */
    PP_ROLE_FREE,
    PP_ROLE_CLEAR,
    PP_ROLE_ACQUIRE,
    PP_ROLE_RELEASE,
    PP_ROLES,
};

/* The type of `it` in the source, which decides the values that mean failure. */
enum pp_handle_type { PP_HANDLE_POINTER, PP_HANDLE_SIGNED, PP_HANDLE_UNSIGNED };

/* CONTEXT is an allocator's pool, or a resource's name as a string literal, or null. */
struct pp_hooks {
    uintptr_t (*enter)(void *it, const void *context, enum pp_handle_type type);
    void (*leave)(uintptr_t token, int succeeded, void *it, uint64_t size, const void *context,
                  enum pp_handle_type type);
};

/* Where profplug_api.hooks lies. It points to a pp_hooks for each role. */
enum { PP_HOOKS_OFFSET = 96 };

#endif
