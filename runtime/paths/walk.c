#include "paths/walk.h"

#include "base/text.h"
#include "code/machine.h"
#include "paths/thread.h"

#include <ucontext.h>

static uintptr_t context_return;

/* Stand-ins for code that is in no loaded object. */
static PP_PER_RECORDING struct pp_instruction generated_code, signal_return, probe_stub;

/* A stack from makecontext ends with a return address that follows no call, so the unwind tables
   are wrong about it. This makes one such stack, to learn the address. */
void pp_prepare_walks(void) {
    static ucontext_t context;
    static uintptr_t stack[32];
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&context, pp_prepare_walks, 0);
    context_return = pp_return_address_in(&context);
}

/* The stack may be a coroutine's or a handler's, whose bounds nobody has told us, and its tables
   may be wrong. So the kernel is asked about each page before it is read. */
static bool read_stack(struct pp_unwinder *unwinder, uintptr_t address, uintptr_t *value) {
    struct pp_walk *walk = (struct pp_walk *)unwinder;
    uintptr_t page = address & ~(pp_page_size - 1);
    if (address % sizeof *value || !page ||
        (page != walk->readable_page && !pp_is_readable(address)))
        return false;
    walk->is_on_new_page = page != walk->readable_page;
    walk->readable_page = page;
    *value = *(const uintptr_t *)address;
    if (walk->read_count < PP_MOST_READS)
        walk->reads[walk->read_count] = (struct pp_stack_word){(const uintptr_t *)address, *value};
    walk->read_count++;
    return true;
}

static bool read_others_stack(struct pp_unwinder *unwinder, uintptr_t address, uintptr_t *value) {
    struct pp_walk *walk = (struct pp_walk *)unwinder;
    walk->read_count++;
    return pp_syscall(SYS_pread64, walk->memory, value, sizeof *value, address) == sizeof *value;
}

static void start_walk(struct pp_walk *walk, uintptr_t pc, enum pp_address_kind kind) {
    pp_assert(pp_holds_signals());
    pp_zero(walk, offsetof(struct pp_walk, frames));
    walk->unwinder.read = read_stack;
    walk->unwinder.pc = pc;
    walk->start = &pp_local.start;
    walk->next_kind = kind;
}

void pp_walk_from_call(struct pp_walk *walk, const struct pp_caller *caller, const uintptr_t *fp) {
    start_walk(walk, caller->pc, PP_RETURN_ADDRESS);
    walk->readable_page = (caller->sp - 1) & ~(pp_page_size - 1);
    pp_set_register(&walk->unwinder, PP_SP_REGISTER, caller->sp);
    pp_place_register(&walk->unwinder, PP_FP_REGISTER, (uintptr_t)fp);
}

void pp_walk_from_signal(struct pp_walk *walk, const ucontext_t *context) {
    start_walk(walk, pp_register_in(context, PP_PC_REGISTER), PP_INTERRUPTED_AT);
    for (unsigned number = 0; number < PP_REGISTER_COUNT; number++)
        pp_set_register(&walk->unwinder, number, pp_register_in(context, number));
}

void pp_walk_from_outside(struct pp_walk *walk, const struct pp_thread_start *start, uintptr_t pc,
                          uintptr_t sp, long memory) {
    start_walk(walk, pc, PP_INTERRUPTED_AT);
    walk->unwinder.read = read_others_stack;
    walk->start = start;
    walk->memory = memory;
    pp_set_register(&walk->unwinder, PP_SP_REGISTER, sp);
}

static bool end_walk(struct pp_walk *walk, bool has_gap) {
    walk->is_over = true;
    walk->has_gap = has_gap;
    return false;
}

/* Only the upper half is sure, since a stack's size includes the thread's variables. */
static bool is_surely_on_own_stack(const struct pp_walk *walk) {
    return walk->start->stack_top - walk->unwinder.words[PP_SP_REGISTER] <
           walk->start->stack_size / 2;
}

/* Ends a walk that has come to an address of no known code. The tables of a function that
   switches stacks may have led it past the end of a coroutine's. That word may be unmapped later,
   so the cache must not read it again. */
static bool end_at_stray_word(struct pp_walk *walk, bool has_gap) {
    if (walk->next_kind == PP_RETURN_ADDRESS && walk->is_on_new_page &&
        !is_surely_on_own_stack(walk))
        walk->read_count--;
    return end_walk(walk, has_gap);
}

static const struct pp_instruction *last_instruction(const struct pp_walk *walk) {
    return walk->frame_count ? walk->frames[walk->frame_count - 1].instruction : NULL;
}

static void add_frame(struct pp_walk *walk, struct pp_instruction *instruction) {
    walk->frames[walk->frame_count++] =
        (struct pp_walked_frame){instruction, walk->unwinder.words[PP_SP_REGISTER]};
    walk->has_own_code |= !(instruction->flags & PP_IN_STARTUP_CODE);
}

/* A thread's start routine stays on its paths even when it has left by a tail call. */
static bool end_at_start_routine(struct pp_walk *walk) {
    struct pp_instruction *root =
        pp_instruction_at(&walk->cursor, walk->start->routine, PP_TAIL_CALLER);
    const struct pp_instruction *last = last_instruction(walk);
    if (root && (!last || last->entry != root->address))
        add_frame(walk, root);
    return end_walk(walk, false);
}

/* If CALLER directly called a plugin-built function, but the walk has just left a library or a
   wrapper, that function must have jumped there. This puts its frame back. */
static void restore_tail_caller(struct pp_walk *walk, const struct pp_instruction *caller) {
    const struct pp_instruction *last = last_instruction(walk);
    if (!caller->function || caller->kind != PP_RETURN_ADDRESS || (last && last->function))
        return;
    struct pp_instruction *callee = pp_callee_of(&walk->cursor, caller);
    if (callee)
        add_frame(walk, callee);
}

bool pp_is_in_probe_stub(uintptr_t pc) {
    PP_FOR_EACH_MODULE(module) {
        if (module->stubs && pc - (uintptr_t)module->stubs < module->stubs_size)
            return true;
    }
    return false;
}

/* Handles an address that is in no loaded object. It may be garbage, so it gets a frame only if it
   is recognised, or is the first and so came straight from the processor. */
static struct pp_instruction *outside_objects(const struct pp_walk *walk,
                                              const struct pp_unwind_rule **rule) {
    uintptr_t pc = walk->unwinder.pc;
    if ((*rule = pp_signal_return_rule(pc))) {
        signal_return.marker = PP_SITE_SIGNAL;
        signal_return.flags = PP_IN_STARTUP_CODE;
        return &signal_return;
    }
    if (pp_is_in_probe_stub(pc)) {
        probe_stub.marker = PP_SITE_RUNTIME;
        probe_stub.flags = PP_IN_RUNTIME | PP_IN_STARTUP_CODE;
        *rule = &pp_stub_rule;
        return &probe_stub;
    }
    *rule = &generated_code.rule;
    return walk->frame_count ? NULL : &generated_code;
}

/* Such tables may also lead to the stack that a coroutine was started from, by way of a frame
   pointer or a signal's frame. That shows as a frame larger than most. */
static bool is_leap(const struct pp_walk *walk, const struct pp_unwind_rule *rule,
                    uintptr_t from_sp) {
    enum { LARGEST_LIKELY_FRAME = 16 << 10 };
    bool has_fixed_size = rule->cfa.kind == PP_SUM && rule->cfa.base == PP_SP_REGISTER;
    uintptr_t largest = LARGEST_LIKELY_FRAME + (has_fixed_size ? (uint32_t)rule->cfa.offset : 0UL);
    return walk->unwinder.words[PP_SP_REGISTER] - from_sp > largest &&
           !is_surely_on_own_stack(walk);
}

static bool step(struct pp_walk *walk, const struct pp_unwind_rule *rule) {
    struct pp_unwinder *unwinder = &walk->unwinder;
    uintptr_t pc = unwinder->pc;
    uintptr_t sp = unwinder->words[PP_SP_REGISTER];
    walk->next_kind = rule->kind == PP_SIGNAL_FRAME ? PP_INTERRUPTED_AT : PP_RETURN_ADDRESS;
    bool has_caller = rule->kind != PP_NO_UNWIND_INFO && pp_step_to_caller(unwinder, rule);
    walk->has_leapt |= is_leap(walk, rule, sp);
    return has_caller && (unwinder->pc != pc || unwinder->words[PP_SP_REGISTER] != sp);
}

bool pp_walk_on(struct pp_walk *walk) {
    uintptr_t pc = walk->unwinder.pc;
    bool is_return = walk->next_kind == PP_RETURN_ADDRESS;
    if (walk->is_over)
        return false;
    if (is_return && !pc)
        return end_at_stray_word(walk, false);
    if (is_return && pc == context_return)
        return end_walk(walk, false);
    if (is_return && pc == walk->start->return_address)
        return end_at_start_routine(walk);
    if (walk->frame_count >= PP_MOST_FRAMES || walk->read_count > 2 * PP_MOST_READS)
        return end_walk(walk, true);

    struct pp_instruction *instruction = pp_instruction_at(&walk->cursor, pc, walk->next_kind);
    const struct pp_unwind_rule *rule = instruction ? &instruction->rule : NULL;
    if (!instruction && !(instruction = outside_objects(walk, &rule)))
        return end_at_stray_word(walk, true);
    if ((rule->kind == PP_OUTERMOST_FRAME && walk->frame_count) ||
        ((instruction->flags & PP_IN_EXIT) && walk->has_own_code))
        return end_walk(walk, false);

    restore_tail_caller(walk, instruction);
    bool has_caller = rule->kind != PP_OUTERMOST_FRAME && step(walk, rule);
    /* Wrappers are left out of paths. But a CPU sample that lands in the runtime shows it. */
    if (!(instruction->flags & PP_IN_RUNTIME) || (!walk->frame_count && !is_return))
        add_frame(walk, instruction);
    return has_caller || end_walk(walk, rule->kind != PP_OUTERMOST_FRAME);
}

void pp_finish_walk(struct pp_walk *walk) {
    while (pp_walk_on(walk))
        continue;
    while (!walk->has_gap && walk->frame_count > 1 &&
           (last_instruction(walk)->flags & PP_IN_STARTUP_CODE))
        walk->frame_count--;
}
