#include "line_table.h"

#include "call_sites.h"
#include "hooks.h"
#include "names.h"
#include "profplug/abi.h"

namespace {

// The function whose inlined body BLOCK is, or null.
tree inlined_function(tree block) {
    tree origin = inlined_function_outer_scope_p(block) ? block_ultimate_origin(block) : nullptr;
    return origin && TREE_CODE(origin) == FUNCTION_DECL ? origin : NULL_TREE;
}

// The innermost inlined body that holds BLOCK, or null.
tree enclosing_inlined_block(tree block) {
    for (; block && TREE_CODE(block) == BLOCK; block = BLOCK_SUPERCONTEXT(block))
        if (inlined_function(block))
            return block;
    return NULL_TREE;
}

// Whether BLOCK is a function's split-off part, inlined back into it. GCC gives the call of a part
// no line of its own, unlike a recursive call.
bool is_rejoined_part(tree block) {
    tree function = inlined_function(block);
    tree outer = enclosing_inlined_block(BLOCK_SUPERCONTEXT(block));
    tree caller = outer ? inlined_function(outer) : current_function_decl;
    return DECL_ORIGIN(caller) == DECL_ORIGIN(function) &&
           LOCATION_LINE(BLOCK_SOURCE_LOCATION(block)) == DECL_SOURCE_LINE(function);
}

// A library template's mangled name spells out every type, and differs for each instance. Its plain
// name is a quarter as long, and says as much about a frame that is not the user's. Link-time
// optimisation has lost the classes by now, and a lambda or a conversion has no plain name.
bool has_useful_plain_name(tree function) {
    return DECL_IN_SYSTEM_HEADER(function) && !in_lto_p && !decl_function_context(function) &&
           !strstr(unqualified_name(function), "__conv_op");
}

// An inlined constructor or destructor is known only by the abstract function behind its variants,
// which has a mangled name only under -g. The base variant is the one that has the code when it is
// not inlined, so its symbol makes both one function. Link-time optimisation has lost the variants.
const char *abstract_name(tree function) {
    for (tree variant = DECL_CHAIN(function); variant && TREE_CODE(variant) == FUNCTION_DECL &&
                                              DECL_ABSTRACT_ORIGIN(variant) == function;
         variant = DECL_CHAIN(variant))
        if (DECL_ASSEMBLER_NAME_SET_P(variant) &&
            is_among(IDENTIFIER_POINTER(DECL_NAME(variant)), {"__ct_base ", "__dt_base "}))
            return function_symbol(variant);
    return qualified_name(function);
}

const char *inlined_name(tree function) {
    if (has_useful_plain_name(function))
        return qualified_name(function);
    bool is_abstract = DECL_CXX_CONSTRUCTOR_P(function) || DECL_CXX_DESTRUCTOR_P(function);
    return is_abstract ? abstract_name(function) : function_symbol(function);
}

// If INSN calls a hook within an inlined declared function, the block of that function's body.
tree inlined_body_of_hook(rtx_insn *insn) {
    bool is_in_body = CALL_P(insn) && (hook_flags_of(insn) & HOOK_IN_BODY);
    return is_in_body ? enclosing_inlined_block(LOCATION_BLOCK(INSN_LOCATION(insn))) : NULL_TREE;
}

// An instruction with no line counts with the one before it. But a call is part of paths, and GCC
// gives that of a split-off part only a block. So it takes the first line of that block's function.
location_t location_of(rtx_insn *insn) {
    location_t location = INSN_LOCATION(insn);
    tree block = LOCATION_BLOCK(location);
    if (LOCATION_LOCUS(location) > BUILTINS_LOCATION || !CALL_P(insn) || !block)
        return location;
    tree inlined = enclosing_inlined_block(block);
    return set_block(
        DECL_SOURCE_LOCATION(inlined ? inlined_function(inlined) : current_function_decl), block);
}

} // namespace

bool is_hook_of_current_function(rtx_insn *call) {
    return (hook_flags_of(call) & HOOK_IN_BODY) && !inlined_body_of_hook(call);
}

line_table_builder::line_table_builder(code_record &record)
    : record(record), definition(locate(nullptr, DECL_SOURCE_LOCATION(current_function_decl))) {
    make_place(nullptr, NULL_TREE, DECL_SOURCE_LOCATION(current_function_decl));
}

line_table_builder::place line_table_builder::make_place(const place *caller, tree inlined,
                                                         location_t location) {
    written_location at = locate(inlined ? inlined_name(inlined) : nullptr, location);
    bool is_own = !inlined && at.file == definition.file && at.flags == definition.flags;
    unsigned source = is_own ? 0 : record.number_source(at);
    uint64_t call = caller ? (caller->scope + 1ULL) << 32 | static_cast<uint32_t>(caller->line) : 0;
    bool is_known = false;
    unsigned &number = scope_numbers.get_or_insert({call, source}, &is_known);
    if (!is_known) {
        number = scopes.length();
        scopes.safe_push({caller != nullptr, caller ? *caller : place{}, source});
    }
    return {number, at.line - (is_own ? definition : record.source(source)).line};
}

line_table_builder::place line_table_builder::find_call(tree inlined_block, system_frames frames) {
    if (const place *known = call_places[frames].get(inlined_block))
        return *known;
    place call =
        find_place(BLOCK_SUPERCONTEXT(inlined_block), BLOCK_SOURCE_LOCATION(inlined_block), frames);
    call_places[frames].put(inlined_block, call);
    return call;
}

line_table_builder::place line_table_builder::find_place(tree block, location_t location,
                                                         system_frames frames) {
    block = enclosing_inlined_block(block);
    while (block && is_rejoined_part(block))
        block = enclosing_inlined_block(BLOCK_SUPERCONTEXT(block));
    if (!block)
        return make_place(nullptr, NULL_TREE, location);

    // Artificial functions, such as _FORTIFY_SOURCE's, get no frame.
    tree function = inlined_function(block);
    if (has_attribute(function, "artificial") ||
        (frames == folded && expand_location(location).sysp))
        return find_call(block, frames);
    place caller = find_call(block, kept);
    return make_place(&caller, function, location);
}

void line_table_builder::begin_range(code_label start) {
    range = start;
    last_location = UNKNOWN_LOCATION;
    // Until an instruction says otherwise, the code is the prologue's, or goes on from before.
    bool is_first = rows.is_empty();
    place at = is_first ? place{} : rows.last().at;
    if (is_first && LOCATION_LOCUS(prologue_location) > BUILTINS_LOCATION)
        at = make_place(nullptr, NULL_TREE, prologue_location);
    rows.safe_push({range, start, at});
}

void line_table_builder::add_instruction(rtx_insn *insn) {
    // The standard library's inlined frames have long names, and are worth them only at a call
    // that is itself recorded.
    system_frames frames = CALL_P(insn) && is_recorded(wrapped_kind_of(insn)) ? kept : folded;
    location_t location = location_of(insn);
    if (LOCATION_LOCUS(location) <= BUILTINS_LOCATION ||
        (frames == folded && location == last_location))
        return;
    last_location = frames == folded ? location : UNKNOWN_LOCATION;
    tree declared = inlined_body_of_hook(insn);
    place at = declared ? find_call(declared, kept)
                        : find_place(LOCATION_BLOCK(location), location, frames);
    if (!(at == rows.last().at))
        rows.safe_push({range, put_label_after(PREV_INSN(insn)), at});
}

void line_table_builder::write_scopes() const {
    label_id table = begin_table();
    for (unsigned i = 1; i < scopes.length(); i++) {
        const scope &scope = scopes[i];
        write_line("\t.uleb128 %u\n\t.sleb128 %d\n\t.uleb128 %u",
                   scope.is_inlined ? i - scope.caller.scope : 0, scope.caller.line, scope.source);
    }
    end_table(table);
}

int line_table_builder::choose_step(place next, place present, place before,
                                    unsigned highest_scope) {
    int lines = next.line - present.line;
    if (next == before)
        return PP_ROW_BACK;
    if (next.scope == present.scope)
        return lines > 0 && lines <= PP_ROW_LAST_FORWARD ? lines : PP_ROW_LINE;
    return next == place{highest_scope + 1, 0} ? PP_ROW_NEXT_SCOPE : PP_ROW_SCOPE;
}

void line_table_builder::write_rows(code_label range) const {
    label_id table = begin_table();
    code_label start = range;
    place present = {};
    place before = {};
    unsigned highest_scope = 0;
    for (const row &row : rows) {
        if (row.range != range || row.at == present)
            continue;
        int step = choose_step(row.at, present, before, highest_scope);
        write_advance(start, row.start, PP_ROW_STEPS, step);
        if (step == PP_ROW_SCOPE)
            write_line("\t.uleb128 %u\n\t.sleb128 %d", row.at.scope, row.at.line);
        else if (step == PP_ROW_LINE)
            write_line("\t.sleb128 %d", row.at.line - present.line);
        start = row.start;
        before = present;
        present = row.at;
        highest_scope = MAX(highest_scope, present.scope);
    }
    end_table(table);
}
