// Runs when the function's instructions are final, so every choice of the optimiser stands. It sees
//
//     f:  push; ...; call open; ...; pop; ret         or at the end:  pop; jmp g
//
// and leaves
//
//     f:  ENTER; push; ...; call open; CALL: ...; pop; EXIT; ret      pop; TAIL; jmp g
//
// where each probe is no-op space for the runtime to write in, and CALL is only a label.
#include "probe_pass.h"

#include "call_sites.h"
#include "module.h"
#include "names.h"
#include "processor.h"
#include "survey_pass.h"

namespace {

struct item {
    pp_item kind;
    label_id label;
    label_id end;   // of a range
    unsigned room;  // of a probe
    rtx_insn *call; // of a call
};

// The last of the instructions after START that must stay in front of a probe, or START.
rtx_insn *skip_landing_marks(rtx_insn *start) {
    for (rtx_insn *next = NEXT_INSN(start); next; next = NEXT_INSN(next)) {
        if (NONJUMP_INSN_P(next) && target_keeps_first(next))
            start = next;
        else if (!NOTE_P(next) || NOTE_KIND(next) == NOTE_INSN_SWITCH_TEXT_SECTIONS)
            break;
    }
    return start;
}

bool passes_arguments_in_memory(rtx_insn *call) {
    if (known_eq(crtl->args.size, 0)) // a tail call can only reuse the function's own
        return false;
    for (rtx link = CALL_INSN_FUNCTION_USAGE(call); link; link = XEXP(link, 1))
        if (MEM_P(XEXP(XEXP(link, 0), 0)))
            return true;
    return false;
}

// The runtime keeps a function's frame during a tail call by making a real call for it.
bool can_hold(rtx_insn *call) {
    const char *symbol = callee_symbol(call);
    // These go by their return address, or may resume with the stack below it gone.
    for (const char *needs_true_jump :
         {"dlopen", "dlmopen", "dlsym", "dlvsym", "backtrace", "swapcontext"})
        if (symbol && !strcmp(symbol, needs_true_jump))
            return false;
    return target_can_hold_tail_calls() && !passes_arguments_in_memory(call);
}

bool is_split_part(tree decl) {
    const cgraph_node *node = cgraph_node::get(decl);
    return node && node->split_part;
}

// A record that refers to code must be dropped along with that code.
const char *comdat_group_of(tree decl) {
    const section *home = DECL_COMDAT_GROUP(decl) ? function_section(decl) : nullptr;
    if (!home || !(home->common.flags & SECTION_LINKONCE))
        return nullptr;
    tree group = home->named.decl;
    return IDENTIFIER_POINTER(DECL_P(group) ? DECL_COMDAT_GROUP(group) : group);
}

class function_marker {
  public:
    explicit function_marker(function *fun) : fun(fun) {
        is_brief = !survey->has_loop;
        for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
            is_brief &= !CALL_P(insn);
        find_nonlocal_targets();
    }

    void mark() {
        rtx_insn *front = skip_landing_marks(get_insns());
        rtx_insn *body = NEXT_INSN(front);
        rtx_insn *start = begin_range(get_insns());
        add_probe(front == get_insns() ? start : front, {PP_ITEM_ENTER, nullptr, is_brief, false});
        if (has_probes())
            target_declare_scratch(start);

        for (rtx_insn *insn = body, *next = nullptr; insn; insn = next) {
            next = NEXT_INSN(insn);
            mark_insn(insn);
        }
        end_range(get_last_insn());
    }

    void write_record() const {
        expanded_location place = place_of(DECL_SOURCE_LOCATION(fun->decl));
        unsigned flags = (place.sysp ? PP_CODE_IN_SYSTEM_HEADER : 0) |
                         (is_brief ? PP_CODE_IS_BRIEF : 0) |
                         (is_split_part(fun->decl) ? PP_CODE_IS_PART : 0);
        // Memory from alloca may still hold the return address of an earlier call.
        unsigned frame_size = fun->calls_alloca ? 0 : target_frame_size();
        begin_record(record, comdat_group_of(fun->decl),
                     {flags, place.file, function_symbol(fun->decl), place.line, frame_size});
        label_id range = 0;
        for (const item &item : items) {
            range = item.kind == PP_ITEM_RANGE ? item.label : range;
            write_item(item, range);
        }
        for (label_id variable : survey->lock_variables) {
            write_line("\t.byte %d", PP_ITEM_VARIABLE);
            write_relative(variable);
        }
        end_record(record);
    }

  private:
    function *fun;
    bool is_brief;
    label_id record = new_label();
    label_id range_end = 0;
    auto_vec<item> items;
    hash_set<rtx> nonlocal_targets;

    static bool has_probes() {
        return !survey->reason_for_no_probes;
    }

    static rtx_insn *emit_text(rtx_insn *after, label_id label, const char *text = "") {
        char *line = xasprintf(LABEL ":%s", label, text);
        rtx pattern = gen_rtx_ASM_INPUT_loc(VOIDmode, ggc_strdup(line), BUILTINS_LOCATION);
        free(line);
        return emit_insn_after_noloc(pattern, after, nullptr);
    }

    static void write_item(const item &item, label_id range) {
        write_line("\t.byte %d", item.kind);
        if (item.kind == PP_ITEM_RANGE)
            write_relative(item.label);
        write_line("\t.uleb128 " LABEL "-" LABEL, item.end ? item.end : item.label, range);
        if (item.call)
            write_call_description(item.call);
        if (item.room)
            write_line("\t.byte %u", item.room);
    }

    void find_nonlocal_targets() {
        eh_landing_pad pad = nullptr;
        for (unsigned i = 1; vec_safe_iterate(fun->eh->lp_array, i, &pad); i++)
            if (pad && pad->landing_pad)
                nonlocal_targets.add(pad->landing_pad);
        for (rtx_insn_list *list = nonlocal_goto_handler_labels; list; list = list->next())
            nonlocal_targets.add(list->insn());
    }

    // The relocation changes no byte; it keeps the record from the linker's garbage collection.
    rtx_insn *begin_range(rtx_insn *after) {
        char relocation[64];
        snprintf(relocation, sizeof relocation, "\t.reloc .,BFD_RELOC_NONE," LABEL, record);
        range_end = new_label();
        items.safe_push({PP_ITEM_RANGE, new_label(), range_end, 0, nullptr});
        return emit_text(after, items.last().label, relocation);
    }

    void end_range(rtx_insn *after) const {
        emit_text(after, range_end);
    }

    void add_probe(rtx_insn *after, const probe_request &request) {
        if (!has_probes())
            return;
        probe_space space = target_probe_space(request);
        items.safe_push({request.kind, new_label(), 0, space.room, nullptr});
        emit_text(after, items.last().label, join("\t", space.text));
    }

    rtx_insn *add_call(rtx_insn *after, rtx_insn *call) {
        if (!is_call_of_interest(call))
            return after;
        items.safe_push({PP_ITEM_CALL, new_label(), 0, 0, call});
        return emit_text(after, items.last().label);
    }

    void mark_tail_call(rtx_insn *call) {
        tree callee = callee_decl(call);
        pp_item kind = can_hold(call) ? PP_ITEM_TAIL : PP_ITEM_EXIT;
        if (kind == PP_ITEM_TAIL && callee && is_split_part(callee) && !is_split_part(fun->decl) &&
            DECL_ORIGIN(callee) == DECL_ORIGIN(fun->decl))
            kind = PP_ITEM_PART_TAIL;
        bool calls_own_code =
            callee && !DECL_IN_SYSTEM_HEADER(callee) && !fndecl_built_in_p(callee);
        add_probe(PREV_INSN(call), {kind, call, is_brief, calls_own_code});
        add_call(PREV_INSN(call), call);
    }

    bool is_reached_from_deeper_frames(rtx_insn *insn) {
        if (CALL_P(insn))
            return !SIBLING_CALL_P(insn) && find_reg_note(insn, REG_SETJMP, NULL_RTX);
        return LABEL_P(insn) && nonlocal_targets.contains(insn);
    }

    void mark_insn(rtx_insn *insn) {
        if (NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_SWITCH_TEXT_SECTIONS) {
            end_range(PREV_INSN(insn));
            begin_range(insn);
        } else if (is_reached_from_deeper_frames(insn)) {
            add_probe(skip_landing_marks(insn), {PP_ITEM_RESYNC, nullptr, is_brief, false});
        } else if (JUMP_P(insn) && returnjump_p(insn)) {
            add_probe(PREV_INSN(insn), {PP_ITEM_EXIT, insn, is_brief, false});
        } else if (CALL_P(insn) && SIBLING_CALL_P(insn)) {
            mark_tail_call(insn);
        } else if (CALL_P(insn)) {
            add_call(insn, insn);
        }
    }
};

bool has_instructions() {
    for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
        if (NONDEBUG_INSN_P(insn) && active_insn_p(insn))
            return true;
    return false;
}

struct probe_pass : rtl_opt_pass {
    probe_pass() : rtl_opt_pass(describe_pass(RTL_PASS, "profplug_probes"), g) {}

    unsigned execute(function *fun) override {
        if (!survey || !has_instructions())
            return 0;
        function_marker marker(fun);
        marker.mark();
        marker.write_record();
        require_bootstrap();
        return 0;
    }
};

} // namespace

opt_pass *make_probe_pass() {
    return new probe_pass;
}
