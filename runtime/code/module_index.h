/* A module's functions by address, and its lock variables. Both are gathered on first use, so that
   a large program starts as quickly as a small one. The module must not be unloading. */
#ifndef PROFPLUG_RUNTIME_MODULE_INDEX_H
#define PROFPLUG_RUNTIME_MODULE_INDEX_H

#include "code/modules.h"

/* The function whose code holds ADDRESS, or 0. */
uint32_t pp_function_at(struct pp_loaded_module *module, uintptr_t address);

/* The address of a function's first instruction. */
uintptr_t pp_entry_of(const struct pp_code *code);

struct pp_variable_list {
    const struct pp_lock_variable **items;
    size_t count;
};

struct pp_variable_list pp_lock_variables_of(struct pp_loaded_module *module);

void pp_drop_module_index(struct pp_loaded_module *module);

#endif
