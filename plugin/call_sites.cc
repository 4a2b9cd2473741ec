#include "call_sites.h"

#include "names.h"
#include "profplug/abi.h"
#include "survey_pass.h"
#include "wrapped_calls.h"

namespace {

struct source_frame {
    tree inlined; // null for the function being compiled
    expanded_location place;
};

bool is_wrapped(rtx_insn *call) {
    const char *symbol = callee_symbol(call);
    return symbol && wrapped_kind(symbol) != wrapped::no;
}

const lock_name *lock_passed_by(rtx_insn *call) {
    return INSN_HAS_LOCATION(call) ? survey->locks_by_call.get(INSN_LOCATION(call)) : nullptr;
}

// Innermost first. Artificial functions, such as _FORTIFY_SOURCE's, are no part of the story.
void collect_frames(location_t location, vec<source_frame> &frames) {
    tree block = LOCATION_BLOCK(location);
    for (; block && TREE_CODE(block) == BLOCK; block = BLOCK_SUPERCONTEXT(block)) {
        tree origin =
            inlined_function_outer_scope_p(block) ? block_ultimate_origin(block) : nullptr;
        if (!origin || TREE_CODE(origin) != FUNCTION_DECL)
            continue;
        if (!lookup_attribute("artificial", DECL_ATTRIBUTES(origin)))
            frames.safe_push({origin, place_of(location)});
        location = BLOCK_SOURCE_LOCATION(block);
    }
    // A function's split-off part, inlined back into it, is not a second frame.
    if (!frames.is_empty() &&
        DECL_ORIGIN(frames.last().inlined) == DECL_ORIGIN(current_function_decl))
        frames.last().inlined = NULL_TREE;
    else
        frames.safe_push({NULL_TREE, place_of(location)});
}

void write_frame(const source_frame &frame, const char *function_file) {
    bool has_file = strcmp(frame.place.file, function_file) != 0;
    write_line("\t.byte %d", (frame.place.sysp ? PP_LOCATION_IN_SYSTEM_HEADER : 0) |
                                 (frame.inlined ? PP_LOCATION_HAS_FUNCTION : 0) |
                                 (has_file ? PP_LOCATION_HAS_FILE : 0));
    if (frame.inlined)
        write_relative(string_label(function_symbol(frame.inlined)));
    if (has_file)
        write_relative(string_label(frame.place.file));
    write_line("\t.uleb128 %d", frame.place.line);
}

void write_lock_name(const lock_name *lock) {
    write_line("\t.byte %d", (lock && lock->text ? PP_CALL_NAMES_LOCK : 0) |
                                 (lock && lock->from_caller ? PP_CALL_PASSES_LOCK_ON : 0));
    if (!lock || !lock->text)
        return;
    expanded_location place = place_of(lock->declared);
    write_relative(string_label(lock->text));
    write_relative(string_label(place.file));
    write_line("\t.uleb128 %d", place.line);
}

// Cross-jumping merges calls only if they use the same things, so each is given its line to use.
struct distinct_calls_pass : rtl_opt_pass {
    distinct_calls_pass() : rtl_opt_pass(describe_pass(RTL_PASS, "profplug_calls"), g) {}

    unsigned execute(function *) override {
        for (rtx_insn *insn = get_insns(); survey && insn; insn = NEXT_INSN(insn)) {
            if (!CALL_P(insn) || !is_wrapped(insn))
                continue;
            auto_vec<source_frame, 8> frames;
            collect_frames(INSN_LOCATION(insn), frames);
            inchash::hash lines;
            for (const source_frame &frame : frames)
                lines.add_int(frame.place.line);
            rtx use = gen_rtx_USE(VOIDmode, GEN_INT(lines.end()));
            add_function_usage_to(insn, gen_rtx_EXPR_LIST(VOIDmode, use, NULL_RTX));
        }
        return 0;
    }
};

} // namespace

// A call through the GOT or a register still has the decl here.
tree callee_decl(rtx_insn *call) {
    rtx target = XEXP(get_call_rtx_from(call), 0);
    tree decl = SYMBOL_REF_P(XEXP(target, 0)) ? SYMBOL_REF_DECL(XEXP(target, 0)) : MEM_EXPR(target);
    return decl && TREE_CODE(decl) == FUNCTION_DECL ? decl : NULL_TREE;
}

const char *callee_symbol(rtx_insn *call) {
    tree decl = callee_decl(call);
    if (decl && DECL_ASSEMBLER_NAME_SET_P(decl))
        return targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl)));
    rtx address = XEXP(XEXP(get_call_rtx_from(call), 0), 0);
    return SYMBOL_REF_P(address) ? targetm.strip_name_encoding(XSTR(address, 0)) : nullptr;
}

bool is_call_of_interest(rtx_insn *call) {
    if (RTL_CONST_OR_PURE_CALL_P(call) || find_reg_note(call, REG_NORETURN, NULL_RTX) ||
        !INSN_HAS_LOCATION(call))
        return false;
    tree callee = callee_decl(call);
    return !callee || DECL_EXTERNAL(callee) || lock_passed_by(call);
}

void write_call_description(rtx_insn *call) {
    write_lock_name(lock_passed_by(call));

    auto_vec<source_frame, 8> frames;
    collect_frames(INSN_LOCATION(call), frames);
    // The standard library's inlined frames have long names, and are worth them only at the call
    // that is itself recorded.
    unsigned innermost = 0;
    while (!is_wrapped(call) && innermost + 1 < frames.length() && frames[innermost].place.sysp)
        innermost++;
    write_line("\t.uleb128 %u", frames.length() - innermost);
    const char *function_file = place_of(DECL_SOURCE_LOCATION(current_function_decl)).file;
    for (unsigned i = frames.length(); i > innermost; i--)
        write_frame(frames[i - 1], function_file);
}

opt_pass *make_distinct_calls_pass() {
    return new distinct_calls_pass;
}
