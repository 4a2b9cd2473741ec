#include "probes/hook.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/text.h"
#include "paths/sites.h"
#include "probes/choice.h"
#include "slow/slow.h"
#include "trace/trace.h"

enum { SPARE_KNOWN_CALLS = 4096, KNOWN_CALLS_PER_NODE = 16 };
enum { FEWEST_RECENT_CALLS = 64, MOST_RECENT_CALLS = 4096, RECENT_CALLS_GROWTH = 4 };

struct probe {
    enum pp_item kind;
    uintptr_t address;
    uint32_t function;
    struct pp_caller caller;
    bool is_fresh;     /* the shadow stack is empty, or older than the present words */
    bool is_root;      /* only start-up code lies outside the function */
    bool is_unchecked; /* the shadow stack had to be taken on trust */
};

/* ---- New frames ---- */

static uint32_t function_of(const struct pp_frame *frame) {
    return frame->function & PP_FRAME_FUNCTION;
}

/* Whether CALLEE is the split-off rest of CALLER, and so no call of its own. */
static bool continues(uint32_t caller, uint32_t callee) {
    if (!pp_code_of(callee) || !pp_code_of(caller))
        return false;
    struct pp_definition part = pp_definition_of(pp_code_of(callee));
    if (!part.is_part)
        return false;
    struct pp_definition whole = pp_definition_of(pp_code_of(caller));
    return !whole.is_part && pp_equal(part.location.name, whole.location.name);
}

/* A call that `slow` measures lasts until its tail call returns, if probes will see that. */
static uint32_t prepare_to_measure(struct pp_node *node, uint32_t words) {
    node->flags &= ~(uint32_t)PP_NODE_THROTTLED;
    return PP_FRAME_MEASURED | (words & PP_FOLLOWS_TAIL_CALLS ? PP_FRAME_ROOT : 0);
}

/* The function, flags and node of a new frame, for a call of FUNCTION from the top frame. */
static pp_head head_for(uint32_t function, bool is_root) {
    const struct pp_frame *top = pp_top_frame(pp_local.stack);
    if (continues(function_of(top), function))
        return pp_make_head(function, top->node);
    struct pp_node *node =
        pp_child(&pp_local.seat->tree, pp_at(top->node), PP_INDEX_CALLEE, function);
    uint32_t words = pp_function_numbered(function)->probed_for;
    uint32_t flags = (words & PP_WORD_TIME ? PP_FRAME_TIMED : 0) |
                     (words & PP_WORD_TRACE_CALLS ? PP_FRAME_TRACED : 0);
    if (node == pp_local.seat->tree.overflow)
        flags |= PP_FRAME_PATHLESS;
    else if ((words & PP_WORD_SLOW) && pp_slow_times_for(function, 0))
        flags |= prepare_to_measure(node, words);
    else if (flags && (pp.counting & PP_WORD_THROTTLE))
        flags = node->flags & PP_NODE_THROTTLED ? 0 : flags | PP_FRAME_MEASURED;
    flags |= (words & PP_WORD_CALLS ? PP_FRAME_COUNTED : 0) |
             (is_root && !pp_local.stack->depth ? PP_FRAME_ROOT : 0);
    return pp_make_head(function | flags, pp_ref_to(node));
}

/* Pushes a frame for a call that began unseen, without counting it. */
static void push_unrecorded(uint32_t function, uintptr_t sp, bool is_root) {
    if (!pp_has_room_for_frame(pp_local.stack) && !pp_grow_stack())
        return;
    pp_head head = head_for(function, is_root) & ~(pp_head)PP_FRAME_MEASURED;
    pp_push_frame(pp_local.stack, pp_top_frame(pp_local.stack), head, (uint32_t)head, sp);
}

/* ---- Checking the shadow stack against the real one ---- */

static bool is_start_routine(const struct pp_walk *walk, const struct pp_walked_frame *frame) {
    return frame == &walk->frames[walk->frame_count - 1] && walk->is_over && !walk->has_gap &&
           frame->instruction->entry == pp_local.start.routine;
}

/* A function's probe takes its frame off when it makes a tail call, unless it is the root. */
static bool has_shadow_frame(const struct pp_walk *walk, const struct pp_walked_frame *frame,
                             const struct probe *probe) {
    const struct pp_instruction *instruction = frame->instruction;
    if (!instruction->function || !pp_function_numbered(instruction->function)->probed_for)
        return false;
    return instruction->kind != PP_TAIL_CALLER ||
           (is_start_routine(walk, frame) && instruction->function != probe->function);
}

static bool is_leaving(const struct probe *probe) {
    return probe->kind == PP_ITEM_EXIT || probe->kind == PP_ITEM_TAIL;
}

/* Builds the shadow stack afresh from the real one. That is needed at the first probe, and after a
   switch to another stack. */
static void rebuild(struct pp_walk *walk, const struct probe *probe) {
    struct pp_tree *tree = &pp_local.seat->tree;
    pp_ticks now = pp_now();
    uint32_t old_depth = pp_local.stack->depth;
    pp_ref old_timed_node = pp_top_frame(pp_local.stack)->timed_node;
    pp_finish_walk(walk);
    pp_local.stack->depth = 0;
    pp_local.stack->frames[0].node = pp_ref_to(
        walk->has_gap ? pp_child(tree, tree->root, PP_INDEX_SITE, pp_gap_site()) : tree->root);
    for (const struct pp_walked_frame *frame = walk->frames + walk->frame_count;
         frame-- > walk->frames;)
        if (has_shadow_frame(walk, frame, probe))
            push_unrecorded(frame->instruction->function, frame->sp,
                            frame == &walk->frames[walk->frame_count - 1] && !walk->has_gap);
    if (is_leaving(probe))
        push_unrecorded(probe->function, probe->caller.sp, probe->is_root);

    if (pp.counting & PP_WORD_TIME)
        pp_charge_time(probe->is_fresh ? pp_top_frame(pp_local.stack)->timed_node : old_timed_node,
                       now);
    if ((pp.counting & PP_WORD_TRACE_CALLS) && (old_depth || pp_local.stack->depth))
        pp_trace_stack(now);
}

/* The innermost frame of the real stack that should be on the shadow stack too; or null. */
static const struct pp_walked_frame *find_probed_caller(struct pp_walk *walk, struct probe *probe) {
    bool has_own_code = false;
    for (uint32_t seen = 0; seen < walk->frame_count || !walk->is_over;) {
        if (seen == walk->frame_count) {
            pp_walk_on(walk);
            continue;
        }
        const struct pp_walked_frame *frame = &walk->frames[seen++];
        const struct pp_instruction *instruction = frame->instruction;
        /* What a signal interrupted may be half way into or out of a probe. */
        if (instruction->marker == PP_SITE_SIGNAL && !probe->is_fresh) {
            probe->is_unchecked = true;
            return NULL;
        }
        if (has_shadow_frame(walk, frame, probe))
            return frame;
        has_own_code |=
            !(instruction->flags & PP_IN_STARTUP_CODE) &&
            !(instruction->kind == PP_TAIL_CALLER && instruction->function == probe->function);
    }
    probe->is_root = !has_own_code && !walk->has_gap;
    return NULL;
}

static bool is_on_own_stack(uintptr_t sp) {
    return pp_local.start.stack_top - sp < pp_local.start.stack_size;
}

/* The depth at which the shadow stack has the probe's nearest probed caller, or -1. */
static int64_t depth_of_caller(const struct pp_walk *walk, const struct pp_walked_frame *caller,
                               const struct probe *probe) {
    const struct pp_frame *frames = pp_local.stack->frames;
    int64_t depth = pp_local.stack->depth;
    if (caller) {
        while (depth && (frames[depth].sp != caller->sp ||
                         function_of(&frames[depth]) != caller->instruction->function))
            depth--;
        return depth ? depth : -1;
    }
    /* Beyond a gap in the thread's own stack, the frames that lie higher must be the callers. */
    if (walk->has_gap && depth && is_on_own_stack(frames[depth].sp) &&
        is_on_own_stack(probe->caller.sp)) {
        while (depth && frames[depth].sp <= probe->caller.sp)
            depth--;
        return depth;
    }
    return walk->has_gap == (frames[0].node != pp_ref_to(pp_local.seat->tree.root)) ? 0 : -1;
}

/* Whether FRAME is still under way, although the probed function has taken its place on the real
   stack, as after a tail call. */
static bool shares_place(const struct pp_frame *frame, const struct probe *probe) {
    bool has_jumped = (frame->function & PP_FRAME_ROOT) &&
                      (!(frame->function & PP_FRAME_MEASURED) ||
                       (function_of(frame) != probe->function &&
                        (pp_function_numbered(probe->function)->probed_for & PP_ENDS_SLOW_CALLS)));
    return frame->sp == probe->caller.sp &&
           (is_leaving(probe) || has_jumped || continues(function_of(frame), probe->function));
}

/* Mends the shadow stack, so that its top frame is the probe's caller or, at an exit, the probe's
   own function. */
static void bring_into_step(struct probe *probe) {
    struct pp_walk *walk = pp_local.seat->walk;
    pp_walk_from_call(walk, &probe->caller, &probe->caller.fp);
    const struct pp_walked_frame *caller = find_probed_caller(walk, probe);
    if (probe->is_unchecked && probe->kind == PP_ITEM_ENTER)
        return;
    const struct pp_stack *stack = pp_local.stack;
    int64_t depth =
        probe->is_fresh || probe->is_unchecked ? -1 : depth_of_caller(walk, caller, probe);
    while (depth >= 0 && depth < stack->depth && shares_place(&stack->frames[depth + 1], probe))
        depth++;
    for (uint32_t i = stack->depth; probe->is_unchecked && i && depth < 0; i--)
        depth = stack->frames[i].sp == probe->caller.sp ? (int64_t)i : -1;
    if (depth < 0)
        rebuild(walk, probe);
    else
        pp_leave_frames((uint32_t)depth);
}

/* ---- Handling a probe ---- */

static uint64_t place_of(const struct probe *probe) {
    return pp_hash_of_place(probe->address, &probe->caller);
}

/* Makes the call a known one. Frames of variable size keep bringing new keys, so the table is
   emptied when it grows too large. */
static void remember_call(const struct probe *probe, pp_head head) {
    struct pp_seat *seat = pp_local.seat;
    if (probe->is_unchecked || pp_is_unloading())
        return;
    pp_enter_critical();
    if (seat->known_calls.table &&
        seat->known_calls.table->count >
            SPARE_KNOWN_CALLS + KNOWN_CALLS_PER_NODE * seat->tree.index.table->count)
        pp_map_clear(&seat->known_calls);
    pp_map_put(&seat->known_calls, pp_key_of_call(place_of(probe), pp_top_frame(pp_local.stack)),
               (void *)head);
    pp_leave_critical();
}

static void enter(const struct probe *probe) {
    static PP_PER_RECORDING bool has_complained;
    if (!pp_has_room_for_frame(pp_local.stack) && !pp_grow_stack()) {
        if (!has_complained && !pp_recording_is_full())
            pp_say("1376255 nested calls are the limit; deeper ones are not recorded");
        has_complained = true;
        pp_lose(PP_LOSS_DEPTH, 1);
        return;
    }
    pp_head head = head_for(probe->function, probe->is_root);
    remember_call(probe, head);
    pp_enter_frame(pp_local.stack, pp_top_frame(pp_local.stack), head, (uint32_t)head,
                   probe->caller.sp);
}

/* A root that has made a tail call, and a function that has jumped to its own part, end with the
   function that took their place. */
static void leave(enum pp_item kind, uintptr_t sp) {
    for (const struct pp_frame *top; (top = pp_top_frame(pp_local.stack))->sp == sp &&
                                     !(kind == PP_ITEM_TAIL && (top->function & PP_FRAME_ROOT));)
        pp_leave_frame(pp_local.stack, top, top->function);
}

/* Gets pp_local ready for probes. Known calls are forgotten when the code or the words have
   changed. */
static bool prepare_thread(struct probe *probe) {
    struct pp_seat *seat = pp_local.seat;
    union pp_generations now = {.both = __atomic_load_n(&pp.generations.both, __ATOMIC_SEQ_CST)};
    if (now.both == pp_local.generations.both)
        return true;
    pp_enter_critical();
    if (!seat->recent_calls.table)
        seat->recent_calls.table = pp_make_table(FEWEST_RECENT_CALLS);
    bool is_ready = seat->recent_calls.table && (seat->stack || pp_grow_stack());
    if (is_ready) {
        pp_map_clear(&seat->recent_calls);
        pp_map_clear(&seat->known_calls);
        probe->is_fresh = now.probes != pp_local.generations.probes;
        pp_local.recent_calls = seat->recent_calls.table;
        pp_local.stack = seat->stack;
        pp_local.generations = now;
        pp_publish(&seat->thread->stack, pp_ref_of(seat->stack));
    }
    pp_leave_critical();
    pp_lose(PP_LOSS_PATHS, !is_ready && probe->kind == PP_ITEM_ENTER);
    return is_ready;
}

static uint32_t function_with_probe(uintptr_t probe) {
    struct pp_code_cursor *cursor = &pp_local.seat->walk->cursor;
    cursor->known = NULL;
    const struct pp_instruction *instruction = pp_instruction_at(cursor, probe, PP_RETURN_ADDRESS);
    uint32_t function = instruction ? instruction->function : 0;
    return function && pp_function_numbered(function)->probed_for ? function : 0;
}

static bool is_past_depth_limit(const struct probe *probe) {
    return !probe->is_fresh && !pp_has_room_for_frame(pp_local.stack) &&
           probe->caller.sp < pp_top_frame(pp_local.stack)->sp && !pp_grow_stack();
}

static void handle(struct probe *probe) {
    if (!is_past_depth_limit(probe))
        bring_into_step(probe);
    if (probe->kind == PP_ITEM_ENTER)
        enter(probe);
    else if (is_leaving(probe))
        leave(probe->kind, probe->caller.sp);
    else if (probe->address)
        remember_call(probe, 1);
}

/* The table of recent calls grows once it has had more calls than slots. A thread that runs little
   code so keeps a small one. */
static void count_recent_call(void) {
    size_t capacity = pp_capacity_of(pp_local.recent_calls);
    if (capacity == MOST_RECENT_CALLS || pp_local.recent_calls->count++ != capacity)
        return;
    pp_enter_critical();
    struct pp_map_table *larger = pp_make_table(RECENT_CALLS_GROWTH * capacity);
    if (larger)
        pp_local.recent_calls = pp_local.seat->recent_calls.table = larger;
    pp_leave_critical();
}

/* Handles a probe that needs no unwinding, and returns false for any other. */
static bool try_known_probe(const struct probe *probe) {
    struct pp_stack *stack = pp_local.stack;
    const struct pp_frame *top = pp_top_frame(stack);
    if (is_leaving(probe)) {
        if (top->sp != probe->caller.sp)
            return false;
        leave(probe->kind, probe->caller.sp);
        return true;
    }
    uint64_t generations = pp_load(&pp_local.generations.both);
    uint64_t place = place_of(probe);
    pp_head head = (pp_head)pp_map_get(&pp_local.seat->known_calls, pp_key_of_call(place, top));
    if (!head || top + 1 >= stack->frames + stack->capacity)
        return false;
    count_recent_call();
    struct pp_map_entry *recent = pp_recent_call_at(place);
    *recent = (struct pp_map_entry){pp_check_of_call(place, top, head), (void *)head};
    /* A signal handler's probes may have met new words meanwhile, and forgotten the known calls. */
    pp_in_order();
    if (generations != pp_local.generations.both)
        recent->key = 0;
    return pp_try_recent_probe(probe->kind, probe->address, probe->caller, 0);
}

void pp_handle_probe(enum pp_item kind, uintptr_t address, const struct pp_caller *caller) {
    struct probe probe = {.kind = kind, .address = address, .caller = *caller};
    if (pp_stack_is_current() && try_known_probe(&probe))
        return;
    if (!pp_local.seat && !pp_seat_thread(false))
        return;
    pp_hold_signals();
    if ((probe.function = function_with_probe(address)) && prepare_thread(&probe))
        handle(&probe);
    pp_release_signals();
}

__attribute__((noinline)) void pp_follow_real_stack(void) {
    struct probe probe = {.kind = PP_ITEM_RESYNC, .caller = PP_CALLER};
    if (!(pp.counting & PP_PROBED_WORDS) || !pp_thread_records())
        return;
    pp_hold_signals();
    if (prepare_thread(&probe))
        handle(&probe);
    pp_release_signals();
}
