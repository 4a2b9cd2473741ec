#include "cpu/onlooker.h"

#include "base/text.h"
#include "code/modules.h"

#include <fcntl.h>

enum { FIRST_CAPACITY = 1024 };

static struct pp_frame *copies;
static uint32_t capacity;

static bool reserve_copies(uint32_t count) {
    if (copies && count <= capacity)
        return true;
    uint32_t larger = 2 * count + FIRST_CAPACITY;
    struct pp_frame *fresh = pp_map_pages(larger * sizeof *fresh);
    if (!fresh)
        return false;
    struct pp_frame *old = copies;
    uint32_t old_capacity = capacity;
    pp_publish(&copies, fresh); /* in this order, a child forked meanwhile has no stale buffer */
    pp_publish(&capacity, larger);
    if (old)
        pp_unmap_pages(old, old_capacity * sizeof *old);
    return true;
}

/* The thread runs on meanwhile, so the frames that change soonest are copied first. */
struct pp_glimpse pp_glimpse_stack(const struct pp_seat *seat) {
    const struct pp_stack *stack = pp_load(&seat->stack);
    const struct pp_shadow *shadow = &stack->shadow;
    uint32_t leaf = pp_load(&shadow->leaf);
    uint32_t depth = pp_shadow_depth(pp_load(&shadow->top), shadow->limit);
    if (!reserve_copies(depth))
        return (struct pp_glimpse){NULL, 0, 0};
    for (uint32_t i = depth; i--;)
        copies[i] = stack->frames[i];
    return (struct pp_glimpse){copies, depth, leaf & 1 ? leaf / 2 : 0};
}

static struct pp_node *step_into(struct pp_tree *tree, struct pp_node *node, uint32_t function,
                                 bool may_read_code) {
    const struct pp_loaded_module *newest = pp_load(&pp_modules);
    if (!function || !newest || function >= newest->first_function + newest->function_count ||
        (may_read_code && pp_continues(node->function, function)))
        return node;
    return pp_child(tree, node, PP_INDEX_CALLEE, function);
}

struct pp_node *pp_node_of_glimpse(struct pp_tree *tree, struct pp_glimpse glimpse,
                                   bool may_read_code) {
    struct pp_node *node = tree->root;
    for (uint32_t i = 0; i < glimpse.depth; i++) {
        uint32_t function = glimpse.frames[i].function;
        bool gave_way_to_leaf = i > 0 && i + 1 == glimpse.depth && glimpse.leaf &&
                                (function & PP_FRAME_HELD) &&
                                !(may_read_code && pp_continues(function, glimpse.leaf));
        if (!gave_way_to_leaf && !pp_frame_is_hidden(glimpse.frames, i, glimpse.depth, PP_HOLD_GAP))
            node = step_into(tree, node, function & PP_FRAME_FUNCTION, may_read_code);
    }
    return step_into(tree, node, glimpse.leaf, may_read_code);
}

struct pp_node *pp_copy_path(struct pp_tree *tree, const struct pp_node *node) {
    uint32_t depth = node->depth;
    if (!reserve_copies(depth))
        return tree->root;
    for (; node->depth; node = pp_at(node->parent))
        copies[node->depth - 1] = (struct pp_frame){.function = node->function};
    return pp_node_of_glimpse(tree, (struct pp_glimpse){copies, depth, 0}, false);
}

static const char *after(const char *text, const char *label) {
    while (*text && !(*text == '\n' && pp_starts_with(text + 1, label)))
        text++;
    return *text ? text + 1 + pp_length(label) : text;
}

bool pp_was_preempted(int32_t tid, uint64_t *preemptions) {
    static char buffer[8192];
    struct pp_text path = pp_text_in(buffer, sizeof buffer);
    pp_append(&path, "/proc/self/task/");
    pp_append_number(&path, (uint64_t)tid);
    pp_append(&path, "/status");
    long fd = pp_syscall(SYS_openat, AT_FDCWD, buffer, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    long size = pp_syscall(SYS_read, fd, buffer, sizeof buffer - 1);
    pp_syscall(SYS_close, fd);
    buffer[size > 0 ? size : 0] = '\0';
    const char *state = after(buffer, "State:\t");
    const char *count = after(state, "nonvoluntary_ctxt_switches:\t");
    uint64_t before = *preemptions;
    bool is_counted = pp_read_number(&count, preemptions);
    return *state == 'R' && (!is_counted || *preemptions != before);
}
