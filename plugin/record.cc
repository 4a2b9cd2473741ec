#include "record.h"

#include "module.h"
#include "names.h"
#include "processor.h"
#include "survey_pass.h"

namespace {

function_record *started;

// A record that refers to code must be dropped along with that code.
const char *comdat_group_of(tree decl) {
    const section *home = DECL_COMDAT_GROUP(decl) ? function_section(decl) : nullptr;
    if (!home || !(home->common.flags & SECTION_LINKONCE))
        return nullptr;
    tree group = home->named.decl;
    return IDENTIFIER_POINTER(DECL_P(group) ? DECL_COMDAT_GROUP(group) : group);
}

void write_source_name(tree decl) {
    write_line("\t.byte %d", PP_ITEM_NAME);
    write_relative(string_label(scope_name(decl)));
    write_relative(string_label(unqualified_name(decl)));
}

void write_offset(code_label label, code_label range) {
    write_line("\t.uleb128 " CODE_LABEL_NAME "-" CODE_LABEL_NAME, label, range);
}

void write_range(code_label start, code_label end, label_id record) {
    write_line("\t.4byte " CODE_LABEL_NAME "-.", start);
    write_offset(end, start);
    // The relocation changes no byte; it keeps the record from the linker's garbage collection.
    write_line("\t.reloc " CODE_LABEL_NAME ",BFD_RELOC_NONE," LABEL, start, record);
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
    write_line("\t.byte 0"); // no locations
}

struct record_pass : rtl_opt_pass {
    record_pass() : rtl_opt_pass(describe_pass(RTL_PASS, "profplug_record"), g) {}

    unsigned execute(function *) override {
        if (!started)
            return 0;
        started->write();
        require_bootstrap();
        delete started;
        started = nullptr;
        return 0;
    }
};

} // namespace

void function_record::begin_range(code_label start) {
    open_range = items.length();
    items.safe_push({PP_ITEM_RANGE, start, {}, nullptr});
    lines.begin_range(start);
}

void function_record::end_range(code_label end) {
    items[open_range].end = end;
}

void function_record::add_probe(pp_item kind, code_label room) {
    items.safe_push({kind, room, {}, nullptr});
}

void function_record::add_call(code_label place, const lock_name *lock) {
    items.safe_push({PP_ITEM_CALL, place, {}, lock});
}

void function_record::add_instruction(rtx_insn *insn) {
    lines.add_instruction(insn);
}

void function_record::write() const {
    tree decl = current_function_decl;
    expanded_location place = place_of(DECL_SOURCE_LOCATION(decl));
    const char *symbol = function_symbol(decl);
    unsigned flags =
        (place.sysp ? PP_CODE_IN_SYSTEM_HEADER : 0) | (is_split_part(decl) ? PP_CODE_IS_PART : 0);
    label_id record = new_label();
    begin_record(record, comdat_group_of(decl), {flags, place.file, symbol, place.line});
    if (!strncmp(symbol, "_Z", 2))
        write_source_name(DECL_ORIGIN(decl));
    lines.write_scopes();

    code_label range = {};
    for (const item &item : items) {
        write_line("\t.byte %d", item.kind);
        if (item.kind == PP_ITEM_RANGE) {
            range = item.label;
            write_range(range, item.end, record);
            lines.write_rows(range);
            continue;
        }
        write_offset(item.label, range);
        if (item.lock)
            write_lock(*item.lock);
        else if (item.kind == PP_ITEM_CALL)
            write_line("\t.byte %d,0", PP_CALL_ENDS_AT_CALLER);
        else
            write_line("\t.byte %u", target_room_size);
    }
    for (label_id variable : survey->lock_variables) {
        write_line("\t.byte %d", PP_ITEM_VARIABLE);
        write_relative(variable);
    }
    end_record(record);
}

function_record &start_record() {
    started = new function_record;
    return *started;
}

bool is_split_part(tree decl) {
    const cgraph_node *node = cgraph_node::get(decl);
    return node && node->split_part;
}

opt_pass *make_record_pass() {
    return new record_pass;
}
