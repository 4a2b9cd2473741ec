#include "code/modules.h"

#include "base/message.h"
#include "base/recording.h"
#include "base/text.h"

#include <errno.h>

struct pp_loaded_module *pp_modules;
const struct pp_code **pp_codes;

static uint32_t next_function = 1;
static size_t codes_capacity;
static PP_PER_RECORDING int unloadings;

struct survey {
    struct pp_bootstrap *bootstrap;
    struct dl_phdr_info object;
    struct dl_find_object identity;
    uintptr_t object_start, object_end;
    const struct pp_code *first;
    uintptr_t end;
    uint32_t function_count;
    uint64_t fingerprint;
};

static int find_object(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct survey *survey = data;
    const struct pp_code *anchor = survey->bootstrap->anchor;
    const Elf64_Phdr *segment = pp_segment_at(object, PT_LOAD, (uintptr_t)anchor);
    if (!segment)
        return 0;
    uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    survey->object = *object;
    _dl_find_object(survey->bootstrap, &survey->identity);
    survey->object_start = UINTPTR_MAX;
    for (const Elf64_Phdr *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum;
         at++) {
        if (at->p_type != PT_LOAD)
            continue;
        if (survey->object_start == UINTPTR_MAX)
            survey->object_start = object->dlpi_addr + at->p_vaddr;
        survey->object_end = object->dlpi_addr + at->p_vaddr + at->p_memsz;
    }
    survey->first = pp_first_code(anchor, start);
    survey->end = start + segment->p_memsz;
    return 1;
}

static const char *path_of(const struct dl_phdr_info *object) {
    return object->dlpi_name[0] ? object->dlpi_name : program_invocation_name;
}

static bool is_own_function(const struct pp_code *code) {
    return code->abi_version == PP_ABI_VERSION && *pp_follow(&code->name);
}

/* Objects of other versions bring their own bootstrap, which reports them. */
static void refuse(const struct survey *survey) {
    const char *example = NULL;
    for (const struct pp_code *code = survey->first; code; code = pp_next_code(code, survey->end)) {
        if (code->abi_version != survey->bootstrap->abi_version || !*pp_follow(&code->file))
            continue;
        example = example ? example : pp_follow(&code->file);
        pp_lose(PP_LOSS_FOREIGN_ABI, 1);
    }
    pp_say("not recording code in ", path_of(&survey->object),
           " that an incompatible version of the plugin built, such as ", example ? example : "all",
           "; compile it again with profplug ", PROFPLUG_VERSION);
}

/* A module that comes back with the same fingerprint gets its old function numbers, and with them
   the threads' shortcuts to its lines. So the fingerprint covers every call's place and line. */
static void count_functions(struct survey *survey) {
    survey->fingerprint = pp_hash_text(0, path_of(&survey->object));
    for (const struct pp_code *code = survey->first; code; code = pp_next_code(code, survey->end)) {
        if (!is_own_function(code))
            continue;
        survey->function_count++;
        survey->fingerprint = pp_hash_words(
            pp_hash_text(survey->fingerprint, pp_follow(&code->name)), code, code->size);
    }
}

/* Lays out a pp_module's text after its functions; only measures if `record` is null. */
struct name_writer {
    struct pp_module *record;
    size_t size;
    struct {
        const char *text;
        uint32_t offset;
    } recent[61];
};

static uint32_t write_name(struct name_writer *writer, const char *text) {
    size_t slot = (uintptr_t)text % (sizeof writer->recent / sizeof *writer->recent);
    if (writer->recent[slot].text != text) {
        size_t size = pp_length(text) + 1;
        writer->recent[slot].text = text;
        writer->recent[slot].offset = (uint32_t)writer->size;
        if (writer->record)
            pp_copy((char *)writer->record + writer->size, text, size);
        writer->size += size;
    }
    return writer->recent[slot].offset;
}

static size_t write_functions(const struct pp_loaded_module *module, struct pp_module *record) {
    struct name_writer writer = {
        .record = record,
        .size = sizeof *record + module->function_count * sizeof *record->functions,
    };
    PP_FOR_EACH_FUNCTION(function, module) {
        const struct pp_code *code = pp_codes[function];
        struct pp_function entry = {.line = code->line};
        entry.file = write_name(&writer, pp_follow(&code->file));
        entry.name = write_name(&writer, pp_follow(&code->name));
        entry.flags = code->flags & PP_CODE_IN_SYSTEM_HEADER ? PP_IN_SYSTEM_HEADER : 0;
        if (record)
            record->functions[function - module->first_function] = entry;
    }
    return writer.size;
}

/* All names go in at once: a probe has no time to spare, and a killed process no later chance. */
static bool describe(struct pp_loaded_module *module) {
    if (module->described_in == pp.header->pid)
        return true;
    pp_ref path = pp_intern(path_of(&module->object));
    struct pp_module *record = pp_begin_record(write_functions(module, NULL));
    if (!record)
        return false;
    record->path = path;
    record->first_function = module->first_function;
    record->function_count = module->function_count;
    write_functions(module, record);
    pp_finish(record, PP_MODULE);
    module->described_in = pp.header->pid;
    return true;
}

static bool reserve_codes(size_t count) {
    if (count <= codes_capacity)
        return true;
    const struct pp_code **larger =
        count <= PP_FRAME_FUNCTION ? pp_map_pages(2 * count * sizeof(void *)) : NULL;
    if (!larger)
        return false;
    pp_copy(larger, pp_codes, codes_capacity * sizeof(void *));
    pp_publish(&pp_codes, larger);
    codes_capacity = 2 * count;
    return true;
}

static struct pp_loaded_module *numbers_for(const struct survey *survey) {
    struct pp_loaded_module *module = pp_modules;
    while (module && (module->bootstrap || module->fingerprint != survey->fingerprint))
        module = module->next;
    if (module || !reserve_codes((size_t)next_function + survey->function_count) ||
        !(module = pp_allocate(sizeof *module)))
        return module;
    module->next = pp_modules;
    module->fingerprint = survey->fingerprint;
    module->first_function = next_function;
    module->function_count = survey->function_count;
    next_function += survey->function_count;
    pp_publish(&pp_modules, module);
    return module;
}

/* Many functions mention the same variable, so repeats close together are left out. */
static size_t list_variables(const struct pp_loaded_module *module,
                             const struct pp_lock_variable **list) {
    const void *recent[61] = {0};
    size_t count = 0;
    PP_FOR_EACH_FUNCTION(function, module) {
        for (struct pp_item_reader item = pp_read_items(pp_codes[function]); pp_next_item(&item);) {
            const void **seen = &recent[(uintptr_t)item.address % (sizeof recent / sizeof *recent)];
            if (item.kind != PP_ITEM_VARIABLE || *seen == item.address)
                continue;
            *seen = item.address;
            if (list)
                list[count] = *seen;
            count++;
        }
    }
    return count;
}

static void load(struct pp_loaded_module *module, const struct survey *survey) {
    uint32_t function = module->first_function;
    for (const struct pp_code *code = survey->first; code; code = pp_next_code(code, survey->end))
        if (is_own_function(code))
            pp_codes[function++] = code;
    module->object = survey->object;
    module->is_program = !survey->object.dlpi_name[0];
    module->identity = survey->identity;
    module->start = survey->object_start;
    module->end = survey->object_end;
    size_t variable_count = list_variables(module, NULL);
    module->variables = variable_count ? pp_map_pages(variable_count * sizeof(void *)) : NULL;
    module->variable_count = module->variables ? list_variables(module, module->variables) : 0;
    pp_publish(&module->bootstrap, survey->bootstrap);
}

static void drop(struct pp_loaded_module *module) {
    module->bootstrap = NULL;
    PP_FOR_EACH_FUNCTION(function, module) {
        pp_codes[function] = NULL;
    }
    if (module->stubs)
        pp_unmap_pages(module->stubs, module->stubs_size);
    if (module->variables)
        pp_unmap_pages(module->variables, module->variable_count * sizeof(void *));
    module->stubs = module->variables = NULL;
}

/* Asks the loader, since the module's own memory may be going away in another thread. */
static bool is_loaded(const struct pp_loaded_module *module) {
    struct dl_find_object found;
    if (!module->identity.dlfo_link_map) /* a static program, which the loader may not list */
        return true;
    return _dl_find_object(module->bootstrap, &found) == 0 &&
           found.dlfo_link_map == module->identity.dlfo_link_map &&
           found.dlfo_map_end == module->identity.dlfo_map_end &&
           found.dlfo_eh_frame == module->identity.dlfo_eh_frame;
}

struct pp_loaded_module *pp_add_module(struct pp_bootstrap *bootstrap) {
    struct survey survey = {.bootstrap = bootstrap};
    if (!dl_iterate_phdr(find_object, &survey))
        return NULL;
    if (bootstrap->abi_version != PP_ABI_VERSION) {
        refuse(&survey);
        return NULL;
    }
    count_functions(&survey);

    pp_enter_critical();
    PP_FOR_EACH_MODULE(earlier) {
        if (earlier->bootstrap == bootstrap || !is_loaded(earlier))
            drop(earlier);
    }
    struct pp_loaded_module *module = numbers_for(&survey);
    if (module)
        load(module, &survey);
    if (module && !describe(module)) {
        drop(module);
        module = NULL;
    }
    pp_leave_critical();
    if (!module)
        pp_lose(PP_LOSS_PROBES, survey.function_count);
    return module;
}

void pp_count_unloading(int change) {
    pp_enter_critical();
    unloadings += change;
    pp_leave_critical();
}

bool pp_module_stays(const struct pp_loaded_module *module, uintptr_t address) {
    return unloadings <= 0 || module->is_program ||
           address - module->start < module->end - module->start;
}

void pp_drop_unloaded_modules(void) {
    pp_enter_critical();
    PP_FOR_EACH_MODULE(module) {
        if (!is_loaded(module))
            drop(module);
    }
    pp_leave_critical();
}

void pp_describe_modules(void) {
    pp_enter_critical();
    pp_drop_unloaded_modules();
    PP_FOR_EACH_MODULE(module) {
        describe(module);
    }
    pp_leave_critical();
}

static const struct pp_loaded_module *module_at(uintptr_t address) {
    PP_FOR_EACH_MODULE(module) {
        if (address - module->start < module->end - module->start)
            return module;
    }
    return NULL;
}

bool pp_is_in_module(uintptr_t address) {
    return module_at(address);
}

uint32_t pp_function_at(uintptr_t address) {
    const struct pp_loaded_module *module = module_at(address);
    if (!module)
        return 0;
    PP_FOR_EACH_FUNCTION(function, module) {
        if (pp_code_contains(pp_codes[function], address))
            return function;
    }
    return 0;
}
