#include "model/paths.h"

#include "base/map.h"
#include "base/pool.h"
#include "model/lock_wrappers.h"

#include <libiberty/hashtab.h>
#include <string.h>
#include <sys/param.h>

/* Returns zeroed memory. This is quicker than asking the pool each time. */
static void *allocate(struct path_tree *tree, size_t size) {
    if ((size_t)(tree->unused_end - tree->unused) < size) {
        size_t block_size = (tree->entries.capacity + 1) * sizeof(struct path);
        tree->unused = pool_alloc(NULL, block_size);
        tree->unused_end = tree->unused + block_size;
    }
    tree->unused += size;
    return tree->unused - size;
}

struct amount *amount_in(struct path_tree *tree, struct charge **charges,
                         const struct counter *counter) {
    while (*charges && (*charges)->counter != counter)
        charges = &(*charges)->next;
    if (!*charges) {
        *charges = allocate(tree, sizeof **charges);
        (*charges)->counter = counter;
    }
    return &(*charges)->amount;
}

/* Following the links from path to path would wait for memory at every step. So one pass from the
   last id counts each subtree, and one from the first gives each its part of its parent's range. */
struct list charged_paths(const struct path_tree *tree, const struct counter *counter) {
    const struct list *paths = &tree->entries;
    struct subtree {
        uint32_t parent;
        uint32_t size; /* in the second pass: the end of the range still free for its children */
    } *subtrees = NEW_ARRAY(struct subtree, paths->count);
    for (size_t id = paths->count; --id > 0;) {
        const struct path *path = paths->items[id];
        if (!subtrees[id].size &&
            (counter ? amount_is_zero(path_amount(path, counter)) : !path->charges))
            continue;
        subtrees[id].parent = path->parent->id;
        subtrees[path->parent->id].size += ++subtrees[id].size;
    }
    struct list ordered = {NEW_ARRAY(void *, subtrees->size), subtrees->size, subtrees->size, NULL};
    for (size_t id = 1; id < paths->count; id++) {
        struct subtree *own = &subtrees[id];
        if (!own->size)
            continue;
        uint32_t start = subtrees[own->parent].size -= own->size;
        ordered.items[start] = paths->items[id];
        own->size += start;
    }
    pool_clear(subtrees, paths->count * sizeof *subtrees);
    return ordered;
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
    struct path *path = allocate(tree, sizeof *path);
    *path = (struct path){
        parent,
        frame,
        .next_sibling = parent->first_child,
        .id = (uint32_t)tree->entries.count,
        .depth = parent->depth + 1,
        .ownership = MAX((enum ownership)parent->ownership, ownership_of(frame)),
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

/* Nearly all paths have few children, and walking a short list is quicker than hashing. So only the
   children that drop past the first LONGEST_WALK go into the hash table. */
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
    while (ownership_of(path->frame) < path->ownership)
        path = path->parent;
    return path;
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
    /* Code in the executable counts as a library only if plugin-built code called it. */
    bool has_plugin_built = path->ownership == PLUGIN_BUILT_CODE;
    return (last->flags & FRAME_IN_PROGRAM) && !has_plugin_built ? NULL : last->module->path;
}

const struct path *path_before_library(const struct path *path) {
    const struct path *user = path_in_user_code(path);
    while (path != user && (path->frame->flags & (FRAME_FOREIGN | FRAME_MARK)))
        path = path->parent;
    return path;
}

const struct path *path_at_lock_user(const struct path *path) {
    const struct path *innermost = path_in_user_code(path);
    enum ownership ownership = ownership_of(innermost->frame);
    for (path = innermost; ownership >= PROGRAM_CODE && path->frame; path = path->parent) {
        const struct frame *frame = path->frame;
        if (ownership_of(frame) == ownership && !is_lock_wrapper(frame))
            return path;
    }
    return innermost;
}
