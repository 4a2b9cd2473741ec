#include "probes/names.h"

#include "base/recording.h"
#include "base/text.h"
#include "probes/tail_calls.h"

static PP_PER_RECORDING struct pp_map named_modules;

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
        struct pp_source_line defined = pp_definition_of(pp_code_of(function)).location;
        struct pp_function entry = {.line = defined.line};
        entry.file = write_name(&writer, defined.file);
        entry.name = write_name(&writer, defined.name);
        entry.flags = defined.in_system_header ? PP_IN_SYSTEM_HEADER : 0;
        if (record)
            record->functions[function - module->first_function] = entry;
    }
    return writer.size;
}

/* All names are written before any probe runs. A probe must be quick, and a process that is killed
   cannot write them later. */
bool pp_name_functions(const struct pp_loaded_module *module) {
    if (pp_map_get(&named_modules, (uintptr_t)module))
        return true;
    const struct pp_object *object = pp_at(pp_describe_object(&module->object));
    struct pp_module *record =
        pp_map_reserve(&named_modules) ? pp_begin_record(write_functions(module, NULL)) : NULL;
    if (!record)
        return false;
    record->path = object->path;
    record->first_function = module->first_function;
    record->function_count = module->function_count;
    write_functions(module, record);
    return pp_map_put(&named_modules, (uintptr_t)module, pp_finish(record, PP_MODULE));
}

void pp_name_probed_functions(void) {
    pp_enter_critical();
    pp_drop_unloaded_modules();
    PP_FOR_EACH_MODULE(module) {
        if (module->stubs && pp_name_functions(module))
            pp_plan_slow_calls(module);
    }
    pp_leave_critical();
}
