#include "model/paths.h"

#include "base/map.h"
#include "base/pool.h"
#include "model/lock_wrappers.h"

#include <libiberty/hashtab.h>
#include <string.h>
#include <sys/param.h>

struct amount charged_amount(const struct charge *charges, size_t counter_id) {
    for (const struct charge *charge = charges; charge; charge = charge->next)
        if (charge->counter->id == counter_id)
            return charge->amount;
    return (struct amount){0};
}

struct amount path_amount(const struct path *path, const struct counter *counter) {
    return charged_amount(path->charges, counter->id);
}

bool amount_is_zero(struct amount amount) {
    return !amount.count && !amount.value && !amount.peak;
}

void amount_add(struct amount *sum, struct amount more, enum counter_kind kind) {
    sum->count += more.count;
    sum->value = kind == COUNTER_MAXIMUM ? MAX(sum->value, more.value) : sum->value + more.value;
    sum->peak += more.peak;
}

const struct path *path_next(const struct path *path) {
    if (path->first_child)
        return path->first_child;
    while (path && !path->next_sibling)
        path = path->parent;
    return path ? path->next_sibling : NULL;
}

struct list path_frames(const struct path *path) {
    struct list frames = {NEW_ARRAY(void *, path->depth), path->depth, path->depth, NULL};
    for (; path->frame; path = path->parent)
        frames.items[path->depth - 1] = (void *)path->frame;
    return frames;
}

/* How surely a frame is of the user's own code. */
enum ownership { NO_CODE, OTHERS_CODE, PROGRAM_CODE, PLUGIN_BUILT_CODE };

static enum ownership ownership_of(const struct frame *frame) {
    if (frame->flags & FRAME_MARK)
        return NO_CODE;
    if (frame->flags & FRAME_SYSTEM)
        return OTHERS_CODE;
    if (frame->flags & FRAME_FOREIGN)
        return frame->flags & FRAME_IN_PROGRAM ? PROGRAM_CODE : OTHERS_CODE;
    return PLUGIN_BUILT_CODE;
}

static struct path *add_child(struct path_tree *tree, struct path *parent,
                              const struct frame *frame) {
    struct path *path = NEW(struct path);
    const struct path *outer = parent->in_user_code;
    *path = (struct path){
        parent,
        frame,
        .next_sibling = parent->first_child,
        .in_user_code = outer && ownership_of(outer->frame) > ownership_of(frame) ? outer : path,
        .id = (uint32_t)tree->entries.count,
        .depth = parent->depth + 1,
    };
    list_add(&tree->entries, path);
    return parent->first_child = path;
}

static hashval_t hash_of_path(const void *item) {
    const struct path *path = item;
    return (hashval_t)hash_with(hash_with(0, (uintptr_t)path->parent), (uintptr_t)path->frame);
}

static int is_same_path(const void *item, const void *wanted) {
    const struct path *a = item, *b = wanted;
    return a->parent == b->parent && a->frame == b->frame;
}

/* Nearly all paths have few children, which are quicker to walk than to look up. */
struct path *path_child(struct path_tree *tree, struct path *parent, const struct frame *frame) {
    enum { LONGEST_WALK = 12 };
    struct path *child = parent->first_child, *last = NULL;
    int walked = 0;
    for (; child && walked < LONGEST_WALK; last = child, child = child->next_sibling, walked++)
        if (child->frame == frame)
            return child;
    if (walked < LONGEST_WALK)
        return add_child(tree, parent, frame);
    if (!tree->older_children)
        tree->older_children = table_in_pool(NULL, hash_of_path, is_same_path);
    struct path *older = htab_find(tree->older_children, &(struct path){parent, .frame = frame});
    if (older)
        return older;
    *htab_find_slot(tree->older_children, last, INSERT) = last;
    return add_child(tree, parent, frame);
}

const struct path *path_in_user_code(const struct path *path) {
    return path->in_user_code;
}

bool frame_is_stdlib(const struct frame *frame) {
    static const char *const libraries[] = {"libc.so",   "libm.so",      "libstdc++.so",
                                            "libc++.so", "libc++abi.so", "libgcc_s.so",
                                            "ld-linux",  "linux-vdso.so"};
    if (frame->flags & FRAME_SYSTEM)
        return true;
    const char *name =
        frame->module && (frame->flags & FRAME_FOREIGN) ? basename(frame->module->path) : NULL;
    for (size_t i = 0; name && i < sizeof libraries / sizeof *libraries; i++)
        if (strncmp(name, libraries[i], strlen(libraries[i])) == 0)
            return true;
    return false;
}

const char *path_library(const struct path *path) {
    const struct frame *last = path->frame;
    if (!(last->flags & FRAME_FOREIGN))
        return last->library;
    if (!last->module)
        return "generated code";
    /* An executable is a library only to the plugin-built code within it. */
    bool has_plugin_built = ownership_of(path->in_user_code->frame) == PLUGIN_BUILT_CODE;
    return (last->flags & FRAME_IN_PROGRAM) && !has_plugin_built ? NULL : last->module->path;
}

const struct path *path_before_library(const struct path *path) {
    while (path != path->in_user_code && (path->frame->flags & (FRAME_FOREIGN | FRAME_MARK)))
        path = path->parent;
    return path;
}

const struct path *path_at_lock_user(const struct path *path) {
    const struct path *innermost = path->in_user_code;
    enum ownership ownership = ownership_of(innermost->frame);
    for (path = innermost; ownership >= PROGRAM_CODE && path->frame; path = path->parent) {
        const struct frame *frame = path->frame;
        if (ownership_of(frame) == ownership && !is_lock_wrapper(frame))
            return path;
    }
    return innermost;
}
