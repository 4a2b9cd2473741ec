/* The plugin-built modules of the process, and the numbers of their functions. */
#ifndef PROFPLUG_RUNTIME_MODULES_H
#define PROFPLUG_RUNTIME_MODULES_H

#include "base/elf_symbols.h"
#include "code/records.h"

#include <dlfcn.h>

/* It outlasts the module, so that one loaded again and again keeps its numbers. */
struct pp_loaded_module {
    struct pp_loaded_module *next;
    uint64_t fingerprint;
    uint32_t first_function, function_count;
    int32_t described_in; /* the pid whose recording has its names */

    struct pp_bootstrap *bootstrap; /* null once unloaded; the fields below go with it */
    struct dl_phdr_info object;
    struct dl_find_object identity;
    bool is_program;
    uintptr_t start, end;
    const struct pp_lock_variable **variables;
    size_t variable_count;
    void *stubs;
    size_t stubs_size;
};

extern struct pp_loaded_module *pp_modules;

/* By function number; null for one that has been unloaded. */
extern const struct pp_code **pp_codes;

static inline const struct pp_code *pp_code_of(uint32_t function) {
    return __atomic_load_n(&pp_codes, __ATOMIC_ACQUIRE)[function];
}

#define PP_FOR_EACH_MODULE(module)                                                                 \
    for (struct pp_loaded_module *module = __atomic_load_n(&pp_modules, __ATOMIC_ACQUIRE); module; \
         module = module->next)                                                                    \
        if (module->bootstrap)

#define PP_FOR_EACH_FUNCTION(function, module)                                                     \
    for (uint32_t function = (module)->first_function;                                             \
         function < (module)->first_function + (module)->function_count; function++)

/* Numbers a module's functions and puts their names in the recording. Null if it cannot. */
struct pp_loaded_module *pp_add_module(struct pp_bootstrap *bootstrap);

/* CHANGE is 1 before a dlclose, and -1 once the modules that it removed are forgotten. */
void pp_count_unloading(int change);

/* Whether MODULE's memory is sure to stay, given that ADDRESS is in use. Within the critical
   section. */
bool pp_module_stays(const struct pp_loaded_module *module, uintptr_t address);

/* Forgets the modules that dlclose has removed. */
void pp_drop_unloaded_modules(void);

/* For a forked child's new recording. */
void pp_describe_modules(void);

bool pp_is_in_module(uintptr_t address);

/* The function whose code holds the return address ADDRESS, or 0. */
uint32_t pp_function_at(uintptr_t address);

#endif
