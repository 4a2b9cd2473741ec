// Runs when the function's instructions are final, so every choice of the optimiser stands. It sees
//
//     f:  push; ...; call open; ...; pop; ret         or at the end:  pop; jmp g
//
// and leaves
//
//     f:  ENTER; push; ...; call open; CALL: ...; pop; EXIT; ret      pop; TAIL; jmp g
//
// where each probe is no-op space for the runtime to write in. CALL is only a label, and so is the
// start of each line's code.
#include "probe_pass.h"

#include "analysis_pass.h"
#include "call_sites.h"
#include "function_table.h"
#include "names.h"
#include "processor.h"

namespace {

// Returns the insn after which to put a probe that should run just after START. Instructions such
// as endbr64 must stay in front of the probe. So must notes, or a debugger would not know the line
// and the variables there.
rtx_insn *skip_to_code(rtx_insn *start) {
    for (rtx_insn *next = NEXT_INSN(start); next; next = NEXT_INSN(next)) {
        if (NOTE_P(next) ? NOTE_KIND(next) == NOTE_INSN_SWITCH_TEXT_SECTIONS
                         : !NONJUMP_INSN_P(next) || !target_keeps_first(next))
            break;
        start = next;
    }
    return start;
}

// To a debugger, the text is part of the instruction that follows it.
rtx_insn *emit_text_after(rtx_insn *after, const char *text) {
    rtx_insn *next = NEXT_INSN(after);
    rtx pattern = gen_rtx_ASM_INPUT_loc(VOIDmode, text, BUILTINS_LOCATION);
    rtx_insn *insn = emit_insn_after_noloc(pattern, after, nullptr);
    BLOCK_FOR_INSN(insn) = nullptr; // AFTER's stale block can depend on -g
    INSN_LOCATION(insn) =
        next && active_insn_p(next) && INSN_P(next) ? INSN_LOCATION(next) : UNKNOWN_LOCATION;
    return insn;
}

// A probe writes over the slots of the registers that were just popped. So the unwind tables must
// say that those are restored, or a backtrace or a cancellation from a signal would read rubbish.
void declare_registers_restored(rtx_insn *exit) {
    HARD_REG_SET popped = target_popped_registers();
    if (hard_reg_set_empty_p(popped))
        return;
    rtx_insn *mark = emit_text_after(PREV_INSN(exit), "");
    RTX_FRAME_RELATED_P(mark) = 1;
    for (unsigned number = 0; number < FIRST_PSEUDO_REGISTER; number++)
        if (TEST_HARD_REG_BIT(popped, number))
            add_reg_note(mark, REG_CFA_RESTORE, gen_rtx_REG(word_mode, number));
}

pp_item kind_of_tail_call(rtx_insn *call) {
    tree callee = callee_decl(call);
    bool is_to_own_part = callee && is_split_part(callee) &&
                          !is_split_part(current_function_decl) &&
                          DECL_ORIGIN(callee) == DECL_ORIGIN(current_function_decl);
    return is_to_own_part ? PP_ITEM_PART_TAIL : PP_ITEM_TAIL;
}

bool returns_from_other_frames(rtx_insn *call) {
    tree callee = callee_decl(call);
    return find_reg_note(call, REG_SETJMP, NULL_RTX) ||
           (callee && !strcmp(linker_name(callee), "swapcontext"));
}

class function_marker {
  public:
    function_marker(function *fun, function_table &table) : table(table) {
        eh_landing_pad pad = nullptr;
        for (unsigned i = 1; vec_safe_iterate(fun->eh->lp_array, i, &pad); i++)
            if (pad && pad->landing_pad)
                nonlocal_targets.add(pad->landing_pad);
        for (rtx_insn_list *list = nonlocal_goto_handler_labels; list; list = list->next())
            nonlocal_targets.add(list->insn());
    }

    void mark() {
        table.begin_range(put_label_after(get_insns()));
        add_entry_probe();
        for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
            mark_insn(insn);
        table.end_range(put_label_after(get_last_insn()));
    }

  private:
    function_table &table;
    hash_set<rtx> nonlocal_targets;

    // Returns the room, or null if the function gets no probes.
    rtx_insn *add_probe(pp_item kind, rtx_insn *after) {
        if (analysis->reason_for_no_probes)
            return nullptr;
        rtx_insn *return_insn = kind == PP_ITEM_EXIT ? NEXT_INSN(after) : nullptr;
        rtx_insn *room = emit_text_after(after, target_room(return_insn));
        table.add_probe(kind, put_label_after(after));
        return room;
    }

    void add_entry_probe() {
        rtx_insn *after = skip_to_code(get_insns());
        const char *preamble = analysis->reason_for_no_probes ? nullptr : target_entry_preamble();
        add_probe(PP_ITEM_ENTER, preamble ? emit_text_after(after, preamble) : after);
    }

    void add_call(rtx_insn *call, rtx_insn *after) {
        const lock_name *lock =
            INSN_HAS_LOCATION(call) ? analysis->locks_by_call.get(INSN_LOCATION(call)) : nullptr;
        if (is_hook_of_current_function(call))
            table.add_call(put_label_after(after), nullptr);
        else if (lock && (lock->text || lock->from_caller) && !RTL_CONST_OR_PURE_CALL_P(call))
            table.add_call(put_label_after(after), lock);
    }

    void leave_by(rtx_insn *insn, pp_item kind) {
        if (analysis->reason_for_no_probes)
            return;
        declare_registers_restored(insn);
        table.add_instruction(add_probe(kind, PREV_INSN(insn)));
    }

    void mark_insn(rtx_insn *insn) {
        if (NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_SWITCH_TEXT_SECTIONS) {
            table.end_range(put_label_after(PREV_INSN(insn)));
            table.begin_range(put_label_after(insn));
        } else if (LABEL_P(insn) && nonlocal_targets.contains(insn)) {
            add_probe(PP_ITEM_RESYNC, skip_to_code(insn));
        } else if (JUMP_P(insn) && returnjump_p(insn)) {
            leave_by(insn, PP_ITEM_EXIT);
        } else if (CALL_P(insn) && SIBLING_CALL_P(insn)) {
            leave_by(insn, kind_of_tail_call(insn));
            add_call(insn, PREV_INSN(insn));
        } else if (CALL_P(insn)) {
            add_call(insn, insn);
            if (returns_from_other_frames(insn))
                add_probe(PP_ITEM_RESYNC, skip_to_code(insn));
        }
        if (NONDEBUG_INSN_P(insn) && active_insn_p(insn))
            table.add_instruction(insn);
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
        if (analysis && has_instructions())
            function_marker(fun, start_function_table()).mark();
        return 0;
    }
};

} // namespace

opt_pass *make_probe_pass() {
    return new probe_pass;
}
