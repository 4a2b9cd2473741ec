#include "analysis/flame.h"

#include "analysis/places.h"
#include "base/pool.h"
#include "model/lock_wrappers.h"

#include <string.h>

static bool *find_charged_branches(const struct list *paths, const struct counter *counter) {
    bool *is_charged = NEW_ARRAY(bool, paths->count);
    for (size_t id = paths->count; --id > 0;) {
        const struct path *path = paths->items[id];
        if (is_charged[id] || !amount_is_zero(path_amount(path, counter)))
            is_charged[id] = is_charged[path->parent->id] = true;
    }
    return is_charged;
}

static int last_name_first(const void *a, const void *b) {
    return strcmp(((const struct flame *)b)->name, ((const struct flame *)a)->name);
}

/* `nodes` has each node after its parent. */
static void add_up(struct list *nodes, enum counter_kind kind) {
    for (size_t i = nodes->count; i--;) {
        struct flame *node = nodes->items[i];
        amount_add(&node->total, node->own, kind);
        amount_add(&node->parent->total, node->total, kind);
    }
}

static void link_by_name(struct list *nodes) {
    list_sort(nodes, last_name_first);
    LIST_EACH (struct flame, node, nodes) {
        node->next_sibling = node->parent->first_child;
        node->parent->first_child = node;
    }
}

const struct flame *flame_build(const struct model *model, const struct counter *counter) {
    const struct list *paths = &model->paths.entries;
    const bool *is_charged = find_charged_branches(paths, counter);
    struct flame **node_of = NEW_ARRAY(struct flame *, paths->count);
    struct flame *root = node_of[0] = NEW(struct flame);
    struct map nodes = {0};
    LIST_EACH (const struct path, path, paths) {
        if (!path->frame || !is_charged[path->id])
            continue;
        const struct function *function = path->frame->function;
        struct flame wanted = {node_of[path->parent->id], function->name, function,
                               .depth = path->depth};
        struct flame *node = node_of[path->id] = MAP_INTERN(&nodes, &wanted, function);
        amount_add(&node->own, path_amount(path, counter), counter->kind);
        node->flags |= path->flags;
        node->is_helper = frame_is_stdlib(path->frame) ||
                          (folds_lock_wrappers(counter) && is_lock_wrapper(path->frame));
    }
    add_up(&nodes.entries, counter->kind);
    link_by_name(&nodes.entries);
    return root;
}

/* A line moves between builds, so a function is known by its name alone. */
static const struct function *function_called(struct map *functions, const char *name,
                                              const struct function *example) {
    struct function wanted = {
        .symbol = name, example->file, .id = functions->entries.count, name, .line = example->line};
    return MAP_INTERN(functions, &wanted, file);
}

static void add_changes(struct map *nodes, struct flame *root, struct map *functions,
                        const struct comparison *comparison, enum side side) {
    const struct list *paths = &comparison->models[side]->paths.entries;
    struct change *const *change_of = comparison->change_of[side];
    bool *is_charged = NEW_ARRAY(bool, paths->count);
    for (size_t id = paths->count; --id > 0;)
        if (is_charged[id] || change_of[id]->values[side])
            is_charged[id] = is_charged[((const struct path *)paths->items[id])->parent->id] = true;
    struct flame **node_of = NEW_ARRAY(struct flame *, paths->count);
    node_of[0] = root;
    LIST_EACH (const struct path, path, paths) {
        if (!path->frame || !is_charged[path->id])
            continue;
        const struct change *change = change_of[path->id];
        struct flame *parent = node_of[path->id] = node_of[path->parent->id];
        if (change == change_of[path->parent->id]) /* a library's inner frame */
            continue;
        struct flame wanted = {parent,
                               change->name,
                               function_called(functions, change->name, path->frame->function),
                               .own.value = change->values[AFTER],
                               .own_before = change->values[BEFORE],
                               .depth = parent->depth + 1};
        node_of[path->id] = MAP_INTERN(nodes, &wanted, function);
    }
}

const struct flame *flame_of_changes(const struct comparison *comparison, struct map *functions) {
    struct flame *root = NEW(struct flame);
    struct map nodes = {0};
    add_changes(&nodes, root, functions, comparison, AFTER);
    add_changes(&nodes, root, functions, comparison, BEFORE);
    link_by_name(&nodes.entries);
    return root;
}

const struct flame *flame_next(const struct flame *node) {
    if (node->first_child)
        return node->first_child;
    while (node && !node->next_sibling)
        node = node->parent;
    return node ? node->next_sibling : NULL;
}
