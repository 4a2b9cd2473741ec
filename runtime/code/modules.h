/* The plugin-built modules of the process, and the numbers of their functions. */
#ifndef PROFPLUG_RUNTIME_MODULES_H
#define PROFPLUG_RUNTIME_MODULES_H

#include "code/objects.h"
#include "code/records.h"

/* This stays after dlclose, so that a module that is loaded again keeps its function numbers. */
struct pp_loaded_module {
    struct pp_loaded_module *next;
    uint64_t fingerprint;
    uint32_t first_function, function_count;

    struct pp_bootstrap *bootstrap; /* null once unloaded; the fields below go with it */
    struct pp_loaded_object object;
    struct pp_module_index *index; /* made when it is first needed */
    uint8_t *stubs;                /* the code that its probes call or jump to */
    size_t stubs_size;
};

extern struct pp_loaded_module *pp_modules;

struct pp_loaded_function {
    struct pp_code code; /* zeroed once unloaded */
    uint32_t probed_for; /* the words that its probes serve, as enum pp_words */
    uint32_t wanted_for; /* the words that they will serve after the next patching */
};

/* Indexed by function number. The array may move whenever a module is added. */
extern struct pp_loaded_function *pp_functions;

PP_INLINE struct pp_loaded_function *pp_function_numbered(uint32_t function) {
    return &pp_load(&pp_functions)[function];
}

/* Null once unloaded. */
PP_INLINE const struct pp_code *pp_code_of(uint32_t function) {
    const struct pp_code *code = &pp_function_numbered(function)->code;
    return code->record ? code : NULL;
}

#define PP_FOR_EACH_MODULE(module)                                                                 \
    for (struct pp_loaded_module *module = __atomic_load_n(&pp_modules, __ATOMIC_ACQUIRE); module; \
         module = module->next)                                                                    \
        if (module->bootstrap)

#define PP_FOR_EACH_FUNCTION(function, module)                                                     \
    for (uint32_t function = (module)->first_function;                                             \
         function < (module)->first_function + (module)->function_count; function++)

/* Numbers a module's functions. Null if it cannot. */
struct pp_loaded_module *pp_add_module(struct pp_bootstrap *bootstrap);

/* Null for an object that was built without the plugin, or has yet to register. */
struct pp_loaded_module *pp_module_of(const struct pp_loaded_object *object);

/* Whether MODULE is safe to read: no dlclose is under way, or the module holds ADDRESS, which the
   program is using. Call it within the critical section. */
bool pp_module_stays(const struct pp_loaded_module *module, uintptr_t address);

/* Forgets the modules that dlclose has removed. */
void pp_drop_unloaded_modules(void);

#endif
