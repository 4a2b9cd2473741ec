/* The plugin-built modules of the process, and the numbers of their functions. */
#ifndef PROFPLUG_RUNTIME_MODULES_H
#define PROFPLUG_RUNTIME_MODULES_H

#include "code/objects.h"
#include "code/records.h"

/* It outlasts the module, so that one loaded again and again keeps its numbers. */
struct pp_loaded_module {
    struct pp_loaded_module *next;
    uint64_t fingerprint;
    uint32_t first_function, function_count;

    struct pp_bootstrap *bootstrap; /* null once unloaded; the fields below go with it */
    struct pp_loaded_object object;
    struct pp_module_index *index; /* made when it is first needed */
    uint8_t *stubs;                /* that its probes lead to */
    size_t stubs_size;
};

extern struct pp_loaded_module *pp_modules;

struct pp_loaded_function {
    struct pp_code code; /* zeroed once unloaded */
    uint32_t probed_for; /* the enum pp_words that its probes are in for */
    uint32_t wanted_for; /* and those that they are about to be */
};

/* By number. The array may move whenever a module is added. */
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

/* Whether MODULE's memory is sure to stay, given that ADDRESS is in use. Within the critical
   section. */
bool pp_module_stays(const struct pp_loaded_module *module, uintptr_t address);

/* Forgets the modules that dlclose has removed. */
void pp_drop_unloaded_modules(void);

#endif
