#include "code/modules.h"

#include "base/message.h"
#include "base/recording.h"
#include "base/text.h"
#include "code/module_index.h"

#include <dlfcn.h>
#include <errno.h>

struct pp_loaded_module *pp_modules;
struct pp_loaded_function *pp_functions;

static uint32_t next_function = 1;
static size_t functions_capacity;

/* What is learnt of a module before it is added. */
struct scan {
    struct pp_bootstrap *bootstrap;
    struct pp_loaded_object object;
    const struct pp_code_record *first;
    uintptr_t end;
    uint32_t function_count;
    uint64_t fingerprint;
};

static bool find_records(struct scan *scan) {
    const struct pp_code_record *anchor = scan->bootstrap->anchor;
    if (!pp_find_loaded_object((uintptr_t)anchor, &scan->object))
        return false;
    const struct dl_phdr_info *image = &scan->object.image;
    const Elf64_Phdr *segment = pp_segment_at(image, PT_LOAD, (uintptr_t)anchor);
    uintptr_t start = image->dlpi_addr + segment->p_vaddr;
    scan->first = pp_first_code_record(anchor, start);
    scan->end = start + segment->p_memsz;
    return true;
}

/* Returns the first record if RECORD is null. */
static const struct pp_code_record *next_record(const struct scan *scan,
                                                const struct pp_code_record *record) {
    return record ? pp_next_code_record(record, scan->end) : scan->first;
}

static void refuse_other_versions(const struct scan *scan) {
    const char *example = NULL;
    for (const struct pp_code_record *record = NULL; (record = next_record(scan, record));) {
        if (record->abi_version <= PP_ABI_VERSION || !record->function_count)
            continue;
        example = example ? example : pp_follow(&record->file);
        pp_lose(PP_LOSS_FOREIGN_ABI, record->function_count);
    }
    pp_say("not recording the calls of code in ",
           pp_is_program(&scan->object) ? program_invocation_name : scan->object.image.dlpi_name,
           " that an incompatible version of the plugin built, such as ", example ? example : "all",
           "; compile it again with profplug ", PROFPLUG_VERSION);
}

/* A module that is loaded again with the same fingerprint gets its old function numbers, and keeps
   what is known of its addresses. Without a build id, the fingerprint has to cover every record. */
static void count_functions(struct scan *scan) {
    bool may_change = !scan->object.build_id && !pp_is_program(&scan->object);
    scan->fingerprint = scan->object.key;
    for (const struct pp_code_record *record = NULL; (record = next_record(scan, record));) {
        if (may_change)
            scan->fingerprint = pp_hash_words(scan->fingerprint, record, record->size);
        for (struct pp_code code = {record, NULL}; pp_next_code(&code); scan->function_count++)
            if (may_change)
                scan->fingerprint =
                    pp_hash_text(scan->fingerprint, pp_definition_of(&code).location.name);
    }
}

static bool reserve_functions(size_t count) {
    if (count <= functions_capacity)
        return true;
    struct pp_loaded_function *larger =
        count <= PP_FRAME_FUNCTION ? pp_map_pages(2 * count * sizeof *larger) : NULL;
    if (!larger)
        return false;
    pp_copy(larger, pp_functions, functions_capacity * sizeof *larger);
    pp_publish(&pp_functions, larger);
    functions_capacity = 2 * count;
    return true;
}

static struct pp_loaded_module *numbers_for(const struct scan *scan) {
    struct pp_loaded_module *module = pp_modules;
    while (module && (module->bootstrap || module->fingerprint != scan->fingerprint))
        module = module->next;
    if (module || !reserve_functions((size_t)next_function + scan->function_count) ||
        !(module = pp_allocate(sizeof *module)))
        return module;
    module->next = pp_modules;
    module->fingerprint = scan->fingerprint;
    module->first_function = next_function;
    module->function_count = scan->function_count;
    next_function += scan->function_count;
    pp_publish(&pp_modules, module);
    return module;
}

static void load(struct pp_loaded_module *module, const struct scan *scan) {
    uint32_t function = module->first_function;
    for (const struct pp_code_record *record = NULL; (record = next_record(scan, record));) {
        for (struct pp_code code = {record, NULL}; pp_next_code(&code);)
            pp_functions[function++].code = code;
    }
    pp_copy(&module->object, &scan->object, sizeof module->object);
    pp_publish(&module->bootstrap, scan->bootstrap);
    __atomic_add_fetch(&pp.generations.code, 1, __ATOMIC_SEQ_CST);
}

static void drop(struct pp_loaded_module *module) {
    module->bootstrap = NULL;
    PP_FOR_EACH_FUNCTION(function, module) {
        pp_functions[function] = (struct pp_loaded_function){0};
    }
    if (module->stubs)
        pp_unmap_pages(module->stubs, module->stubs_size);
    module->stubs = NULL;
    pp_drop_module_index(module);
}

/* Asks only the loader, since the module's own memory may be going away in another thread. */
static bool is_loaded(const struct pp_loaded_module *module) {
    struct dl_find_object found;
    return pp_is_program(&module->object) ||
           (pp_find_object(module->bootstrap, &found) == 0 &&
            found.dlfo_eh_frame == module->object.eh_frame_header &&
            (uintptr_t)found.dlfo_map_end - module->object.end < pp_page_size);
}

struct pp_loaded_module *pp_add_module(struct pp_bootstrap *bootstrap) {
    struct scan scan = {.bootstrap = bootstrap};
    if (!find_records(&scan))
        return NULL;
    if (bootstrap->abi_version > PP_ABI_VERSION) {
        refuse_other_versions(&scan);
        return NULL;
    }
    count_functions(&scan);

    pp_enter_critical();
    PP_FOR_EACH_MODULE(earlier) {
        if (earlier->object.start == scan.object.start || !is_loaded(earlier))
            drop(earlier);
    }
    struct pp_loaded_module *module = numbers_for(&scan);
    if (module)
        load(module, &scan);
    pp_leave_critical();
    if (!module)
        pp_lose(PP_LOSS_PROBES, scan.function_count);
    return module;
}

struct pp_loaded_module *pp_module_of(const struct pp_loaded_object *object) {
    PP_FOR_EACH_MODULE(module) {
        if (module->object.start == object->start && module->object.key == object->key)
            return module;
    }
    return NULL;
}

bool pp_module_stays(const struct pp_loaded_module *module, uintptr_t address) {
    struct pp_loaded_object object;
    return !pp_is_unloading() || pp_is_program(&module->object) ||
           (pp_find_loaded_object(address, &object) && pp_module_of(&object) == module);
}

void pp_drop_unloaded_modules(void) {
    pp_enter_critical();
    PP_FOR_EACH_MODULE(module) {
        if (!is_loaded(module))
            drop(module);
    }
    pp_leave_critical();
}
