/* Checks each captured path in two steps: the cache's answer against a fresh walk, and the walk's
   addresses against those that libgcc's unwinder finds. */
#include "base/message.h"
#include "base/text.h"
#include "paths/capture.h"

#include <unwind.h>

enum { DIFFERENCES_SHOWN = 5 };

static PP_PER_RECORDING uint64_t path_count, difference_count;

struct comparison {
    const struct pp_caller *caller;
    const struct pp_walk *walk;
    uint32_t next; /* among the walk's frames */
    bool has_begun;
    const char *fault;
    uintptr_t address;
};

static const struct pp_instruction *next_real_frame(struct comparison *comparison) {
    const struct pp_walk *walk = comparison->walk;
    for (; comparison->next < walk->frame_count; comparison->next++)
        if (walk->frames[comparison->next].instruction->kind != PP_TAIL_CALLER)
            return walk->frames[comparison->next].instruction;
    return NULL;
}

/* The flags of a frame that libgcc has found; one in no object counts as start-up code. */
static unsigned flags_at(uintptr_t address, bool is_interrupted) {
    struct pp_code_cursor cursor = {0};
    const struct pp_instruction *instruction =
        pp_instruction_at(&cursor, address, is_interrupted ? PP_INTERRUPTED_AT : PP_RETURN_ADDRESS);
    if (!instruction || instruction->rule.kind == PP_OUTERMOST_FRAME)
        return PP_IN_STARTUP_CODE;
    return instruction->flags;
}

/* Below a stack that the program made itself, libgcc takes any word for a return address. */
static bool is_in_object(uintptr_t address) {
    struct pp_loaded_object object;
    return pp_find_loaded_object(address, &object);
}

static _Unwind_Reason_Code compare_frame(struct _Unwind_Context *context, void *data) {
    struct comparison *comparison = data;
    int is_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);
    comparison->has_begun |=
        address == comparison->caller->pc && _Unwind_GetCFA(context) == comparison->caller->sp;
    unsigned flags = comparison->has_begun ? flags_at(address, is_interrupted) : PP_IN_RUNTIME;
    if (flags & PP_IN_RUNTIME)
        return _URC_NO_REASON;

    /* A signal may land in a probe's stub, which libgcc cannot get past. */
    if (is_interrupted && pp_is_in_probe_stub(address)) {
        comparison->next = comparison->walk->frame_count;
        return _URC_END_OF_STACK;
    }

    const struct pp_instruction *own = next_real_frame(comparison);
    comparison->address = address;
    if (own && own->address && own->address != address)
        comparison->fault = "libgcc has another frame";
    else if (own)
        comparison->next++;
    else if ((flags & PP_IN_EXIT) || comparison->walk->frame_count >= PP_MOST_FRAMES)
        return _URC_END_OF_STACK;
    else if (is_in_object(address) && (comparison->walk->has_gap || !(flags & PP_IN_STARTUP_CODE)))
        comparison->fault = "libgcc has more frames";
    return comparison->fault ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static void tell_of(const struct comparison *comparison) {
    char buffer[1024];
    struct pp_text text = pp_text_in(buffer, sizeof buffer);
    pp_append_all(&text, comparison->fault, " at ");
    pp_append_hex(&text, comparison->address);
    pp_append(&text, "; the walk found");
    for (uint32_t i = 0; i < comparison->walk->frame_count; i++) {
        pp_append(&text, i == comparison->next ? " >" : " ");
        pp_append_hex(&text, comparison->walk->frames[i].instruction->address);
    }
    pp_say(buffer, comparison->walk->has_gap ? " and a gap" : "");
}

void pp_check_path(const struct pp_caller *caller, struct pp_path path) {
    struct pp_walk *walk = pp_local.seat->walk;
    struct comparison comparison = {.caller = caller, .walk = walk};
    pp_hold_signals();
    pp_walk_from_call(walk, caller, &caller->fp);
    pp_finish_walk(walk);
    struct pp_path fresh = pp_path_of_walk(&pp_local.seat->tree, walk);
    pp_suspend_thread(); /* libgcc may take a lock */
    _Unwind_Backtrace(compare_frame, &comparison);
    pp_resume_thread();
    if (!comparison.fault && next_real_frame(&comparison))
        comparison.fault = "libgcc has fewer frames";
    if (fresh.node != path.node || fresh.is_folded != path.is_folded)
        comparison.fault = "the cache has another path";
    pp_shared_add(&path_count, 1);
    if (comparison.fault && pp_shared_add(&difference_count, 1) <= DIFFERENCES_SHOWN)
        tell_of(&comparison);
    pp_release_signals();
}

__attribute__((destructor)) static void print_counts(void) {
    char buffer[96];
    struct pp_text text = pp_text_in(buffer, sizeof buffer);
    pp_append(&text, "checked ");
    pp_append_number(&text, path_count);
    pp_append(&text, " paths, ");
    pp_append_number(&text, difference_count);
    pp_say(buffer, " differences");
}
