#include "paths/shadow.h"

#include "base/message.h"
#include "base/text.h"
#include "paths/shortcuts.h"

enum {
    FIRST_CAPACITY = 84, /* fills 2 KiB */
    LARGEST_CAPACITY = FIRST_CAPACITY << 14,
};

static uint32_t capacity_of(const struct pp_shadow *shadow) {
    return (uint32_t)(shadow->limit - PP_FIRST_FRAME) / PP_FRAME_SIZE;
}

bool pp_grow_stack(struct pp_seat *seat) {
    struct pp_stack *old = seat->stack;
    size_t capacity = old ? 2 * (size_t)capacity_of(&old->shadow) : FIRST_CAPACITY;
    struct pp_stack *stack = pp_begin_record(sizeof *stack + capacity * PP_FRAME_SIZE);
    if (!stack)
        return false;
    stack->shadow.top = PP_EMPTY_STACK;
    if (old)
        pp_copy(&stack->shadow, &old->shadow, (size_t)old->shadow.limit);
    stack->shadow.limit = (int32_t)(PP_FIRST_FRAME + capacity * PP_FRAME_SIZE);
    pp_publish(&seat->stack, pp_finish(stack, PP_STACK));
    pp_publish(&seat->thread->stack, pp_ref_of(stack));
    return true;
}

bool pp_stack_can_grow(void) {
    return capacity_of(pp_local.shadow) < LARGEST_CAPACITY && !pp_recording_is_full();
}

static bool grow_own_stack(void) {
    if (!pp_stack_can_grow())
        return false;
    pp_enter_critical();
    bool grown = pp_grow_stack(pp_local.seat);
    pp_use_seat(pp_local.seat);
    pp_leave_critical();
    return grown;
}

struct pp_frame *pp_push_frame(uint32_t function, pp_ref node, uintptr_t sp) {
    /* A function that began before the thread was seated has left without having entered. */
    int32_t top = pp_local.shadow->top < 0 ? PP_FIRST_FRAME : pp_local.shadow->top + PP_FRAME_SIZE;
    if (top >= pp_local.shadow->limit && !(top == pp_local.shadow->limit && grow_own_stack())) {
        static PP_PER_RECORDING bool has_complained;
        if (!has_complained && !pp_recording_is_full())
            pp_say("1376256 nested calls are the limit; deeper ones are not recorded");
        has_complained = true;
        pp_lose(PP_LOSS_DEPTH, 1);
        pp_local.shadow->top = top < INT32_MAX / 2 ? top : top - PP_FRAME_SIZE;
        return NULL;
    }
    struct pp_frame *frame = pp_frame_at(pp_local.shadow, (uint32_t)top);
    *frame = (struct pp_frame){function, node, sp, 0};
    pp_in_order();
    pp_local.shadow->top = top;
    pp_in_order();
    *frame = (struct pp_frame){function, node, sp, 0}; /* a signal handler may have used it */
    return frame;
}

static struct pp_node *step_down(struct pp_node *node, uint32_t function, enum pp_index_tag tag) {
    function &= PP_FRAME_FUNCTION;
    if (pp_continues(node->function, function))
        return node;
    return pp_child(&pp_local.seat->tree, node, tag, function);
}

struct pp_node *pp_resolve_path(uint32_t depth) {
    struct pp_frame *frames = pp_frames();
    uint32_t known = depth;
    while (known &&
           (!frames[known - 1].node || pp_frame_is_hidden(frames, known - 1, depth, PP_HOLD_GAP)))
        known--;
    struct pp_node *node = known ? pp_at(frames[known - 1].node) : pp_local.seat->tree.root;
    for (uint32_t i = known; i < depth; i++) {
        if (pp_frame_is_hidden(frames, i, depth, PP_HOLD_GAP))
            continue;
        pp_head known_head = pp_known_callee(&frames[i] - 1, frames[i].function, 0);
        struct pp_node *caller = node;
        node = known_head ? pp_at(known_head >> 32)
                          : step_down(caller, frames[i].function, PP_INDEX_CALLEE);
        frames[i].node = pp_ref_of(node);
        if (!known_head && node->function == frames[i].function &&
            !(node->flags & PP_NODE_THROTTLED))
            pp_remember_callee(&frames[i] - 1, pp_head_of(&frames[i]));
    }
    return node;
}

struct pp_node *pp_unfolded_node(void) {
    struct pp_node *node = pp_current_node();
    uint32_t depth = pp_depth();
    if (node->depth == depth)
        return node;
    const struct pp_frame *frames = pp_frames();
    node = pp_local.seat->tree.root;
    for (uint32_t i = 0; i < depth; i++)
        if (!pp_frame_is_hidden(frames, i, depth, PP_HOLD_GAP))
            node = step_down(node, frames[i].function, PP_INDEX_UNFOLDED_CALLEE);
    return node;
}
