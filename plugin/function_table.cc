#include "function_table.h"

#include "analysis_pass.h"
#include "module.h"
#include "names.h"
#include "processor.h"

namespace {

function_table *started;

void write_definition(tree decl, code_record &record) {
    const char *symbol = function_symbol(decl);
    bool is_mangled = !strncmp(symbol, "_Z", 2);
    written_location definition = locate(symbol, DECL_SOURCE_LOCATION(decl));
    definition.flags |= (is_split_part(decl) ? PP_LOCATION_IS_PART : 0) |
                        (is_mangled ? PP_LOCATION_HAS_SOURCE_NAME : 0);
    record.write_definition(definition);
    if (is_mangled) {
        write_relative(string_label(scope_name(DECL_ORIGIN(decl))));
        write_relative(string_label(unqualified_name(DECL_ORIGIN(decl))));
    }
}

void write_lock(const lock_name &lock) {
    write_line("\t.byte %d", (lock.text ? PP_CALL_NAMES_LOCK : 0) |
                                 (lock.from_caller ? PP_CALL_PASSES_LOCK_ON : 0));
    if (lock.text) {
        expanded_location place = place_of(lock.declared);
        write_relative(string_label(lock.text));
        write_relative(string_label(place.file));
        write_line("\t.uleb128 %d", place.line);
    }
}

struct table_pass : rtl_opt_pass {
    table_pass() : rtl_opt_pass(describe_pass(RTL_PASS, "profplug_table"), g) {}

    unsigned execute(function *fun) override {
        if (!started)
            return 0;
        // Under -fipa-ra, callers keep values in the registers that this function is said to spare.
        cgraph_node::rtl_info(fun->decl)->function_used_regs |= target_probe_clobbers();
        started->write();
        require_bootstrap();
        delete started;
        started = nullptr;
        return 0;
    }
};

} // namespace

void function_table::begin_range(code_label start) {
    open_range = items.length();
    items.safe_push({PP_ITEM_RANGE, start, {}, nullptr});
    lines.begin_range(start);
}

void function_table::end_range(code_label end) {
    items[open_range].end = end;
}

void function_table::add_probe(pp_item kind, code_label room) {
    items.safe_push({kind, room, {}, nullptr});
}

void function_table::add_call(code_label place, const lock_name *lock) {
    items.safe_push({PP_ITEM_CALL, place, {}, lock});
}

void function_table::add_instruction(rtx_insn *insn) {
    lines.add_instruction(insn);
}

void function_table::write_range(const item &range) const {
    write_line("\t.byte %d\n\t.4byte " CODE_LABEL_NAME "-.", PP_ITEM_RANGE - 1, range.label);
    write_line("\t.uleb128 " CODE_LABEL_NAME "-" CODE_LABEL_NAME, range.end, range.label);
    // The relocation changes no byte; it keeps the record from the linker's garbage collection.
    write_line("\t.reloc " CODE_LABEL_NAME ",BFD_RELOC_NONE," LABEL, range.label, record.label());
    lines.write_rows(range.label);
}

void function_table::write() const {
    record.push_section();
    label_id table = begin_table();
    write_definition(current_function_decl, record);
    lines.write_scopes();

    code_label previous = {};
    for (const item &item : items) {
        if (item.kind == PP_ITEM_RANGE)
            write_range(item);
        else
            write_advance(previous, item.label, PP_ITEM_KINDS, item.kind - 1);
        if (item.lock)
            write_lock(*item.lock);
        else if (item.kind == PP_ITEM_CALL)
            write_line("\t.byte %d", PP_CALL_ENDS_AT_CALLER);
        previous = item.label;
    }
    for (label_id variable : analysis->lock_variables) {
        write_line("\t.byte %d", PP_ITEM_VARIABLE - 1);
        write_relative(variable);
    }
    end_table(table);
    write_line("\t.popsection");
}

function_table &start_function_table() {
    started = new function_table;
    return *started;
}

bool is_split_part(tree decl) {
    const cgraph_node *node = cgraph_node::get(decl);
    return node && node->split_part;
}

opt_pass *make_table_pass() {
    return new table_pass;
}
