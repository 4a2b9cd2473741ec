/* From chains of nodes or sites to the model's paths. */
#include "model/resolve_frames.h"

#include "base/pool.h"

#include <stdio.h>
#include <sys/param.h>

/* The state of a path while it is built from the root downwards. */
struct descent {
    struct path *path;
    /* The outermost frame of the last site, if the next site may take that one's place. */
    struct path *replaceable;
};

/* A node's finished struct descent, with path ids for pointers to save memory. */
struct node_memo {
    uint32_t path_plus_one; /* 0 until it is resolved */
    uint32_t replaceable;   /* or 0 */
};

/* A page is large enough to be mapped by itself, so only the parts in use take memory. */
enum { MEMOS_PER_PAGE = 1 << 17 };

struct resolver resolver_for(struct model *model, const struct recording *recording) {
    struct map empty = {.entries.pool = recording->pool};
    size_t pages = recording->size / PP_UNIT / MEMOS_PER_PAGE + 1;
    list_reserve(&model->paths.entries, recording->records[PP_NODE].count);
    uint32_t function_count = recording_function_count(recording);
    return (struct resolver){
        .model = model,
        .recording = recording,
        .nodes = pool_alloc(recording->pool, pages * sizeof(void *)),
        .unresolved = empty.entries,
        .functions = pool_alloc(recording->pool, function_count * sizeof(void *)),
        .function_count = function_count,
        .sites = empty,
        .lock_classes = empty,
    };
}

static struct path *child_of(struct resolver *resolver, struct path *parent,
                             const struct frame *frame) {
    struct path *path = path_child(&resolver->model->paths, parent, frame);
    resolver->model->deepest = MAX(resolver->model->deepest, (uint32_t)path->depth);
    return path;
}

struct path *resolve_call(struct resolver *resolver, struct path *caller, uint32_t number) {
    return child_of(resolver, caller, resolve_function(resolver, number));
}

static struct path *with_a_frame(struct resolver *resolver, struct path *path) {
    return path->frame ? path : child_of(resolver, path, resolve_pseudo_frame(resolver, NULL, 0));
}

static bool ends_in(const struct path *path, const struct function *function) {
    return path && path->frame && path->frame->function->name == function->name;
}

/* For format 1, where a site is a line of its parent's function. The site's first line replaces
   that function's frame. A function with no probes is missing from the path, and is then added. */
static struct path *add_line_of_parent(struct resolver *resolver, struct path *path,
                                       const struct site_frames *site) {
    LIST_EACH (const struct frame, line, &site->frames) {
        struct frame frame = *line;
        frame.module = path->frame ? path->frame->module : NULL;
        if (!line_at && path->frame &&
            (strcmp(frame.function->name, UNKNOWN_NAME) == 0 || ends_in(path, frame.function))) {
            frame.function = path->frame->function;
            path = path->parent;
        }
        path = child_of(resolver, path, resolve_frame(resolver, frame));
    }
    path = with_a_frame(resolver, path);
    if (!site->library)
        return path;
    struct frame frame = *path->frame;
    frame.library = site->library;
    return child_of(resolver, path->parent, resolve_frame(resolver, frame));
}

/* `flags` go to the site's own function, not to those inlined into it. */
static struct descent add_site(struct resolver *resolver, struct descent from,
                               const struct site_frames *site, uint32_t flags) {
    if (site->kind == SITE_IN_PARENT)
        return (struct descent){add_line_of_parent(resolver, from.path, site), NULL};
    const struct frame *own = site->frames.items[0];
    struct path *replaced = NULL;
    if (ends_in(from.replaceable, own->function))
        replaced = from.replaceable;
    else if (site->joins_caller && ends_in(from.path, own->function))
        replaced = from.path;

    struct path *first = child_of(resolver, replaced ? replaced->parent : from.path, own),
                *path = first;
    first->flags |= flags | (replaced ? replaced->flags : 0);
    for (size_t i = 1; i < site->frames.count; i++)
        path = child_of(resolver, path, site->frames.items[i]);
    return (struct descent){path, site->joins_callee ? first : NULL};
}

static struct descent step_down(struct resolver *resolver, struct descent from,
                                const struct pp_node *node) {
    const struct site_frames *site = node->function ? NULL : resolve_site(resolver, node->site);
    if (site)
        return add_site(resolver, from, site, node->flags);
    struct path *path = from.path;
    if (node->function)
        path = resolve_call(resolver, path, node->function);
    else if (node->flags & PP_NODE_OVERFLOW)
        path = child_of(resolver, path, resolve_pseudo_frame(resolver, "[paths with no room]", 0));
    path->flags |= node->flags;
    return (struct descent){path, NULL};
}

/* `node` must lie inside the recording. Its page of memos is made if need be. */
static struct node_memo *memo_of(struct resolver *resolver, pp_ref node) {
    struct node_memo **page = &resolver->nodes[node / MEMOS_PER_PAGE];
    if (!*page) {
        size_t count = MIN(MEMOS_PER_PAGE, resolver->recording->size / PP_UNIT);
        *page = pool_alloc(resolver->recording->pool, count * sizeof **page);
    }
    return *page + node % MEMOS_PER_PAGE;
}

static void remember(struct resolver *resolver, pp_ref node, struct descent descent) {
    *memo_of(resolver, node) =
        (struct node_memo){descent.path->id + 1, descent.replaceable ? descent.replaceable->id : 0};
}

/* Leaves `descent` alone if the reference is not to a node that has been resolved. */
static bool recall(struct resolver *resolver, pp_ref node, struct descent *descent) {
    if (node >= resolver->recording->size / PP_UNIT)
        return false;
    struct node_memo memo = *memo_of(resolver, node);
    void **paths = resolver->model->paths.entries.items;
    if (memo.path_plus_one)
        *descent = (struct descent){paths[memo.path_plus_one - 1],
                                    memo.replaceable ? paths[memo.replaceable] : NULL};
    return memo.path_plus_one;
}

struct path *resolve_path(struct resolver *resolver, pp_ref node) {
    const struct recording *recording = resolver->recording;
    struct descent descent = {resolver->model->root, NULL};
    struct list *unresolved = &resolver->unresolved;
    for (const struct pp_node *record;
         !recall(resolver, node, &descent) && (record = recording_get(recording, node, PP_NODE));
         node = record->parent) {
        remember(resolver, node, descent); /* ends a loop of parents in a damaged file */
        list_add(unresolved, record);
    }
    while (unresolved->count) {
        const struct pp_node *record = unresolved->items[--unresolved->count];
        descent = step_down(resolver, descent, record);
        remember(resolver, recording_ref(recording, record), descent);
    }
    return with_a_frame(resolver, descent.path);
}

struct path *resolve_stack(struct resolver *resolver, struct recorded_stack stack) {
    if (!stack.site_count)
        return resolve_path(resolver, stack.node);
    struct descent descent = {resolver->model->root, NULL};
    for (size_t i = 0; i < stack.site_count; i++) {
        const struct site_frames *site = resolve_site(resolver, stack.sites[i]);
        if (site)
            descent = add_site(resolver, descent, site, 0);
    }
    return with_a_frame(resolver, descent.path);
}

struct path *resolve_outside_stack(struct resolver *resolver, const struct list *frames) {
    struct descent descent = {resolver->model->root, NULL};
    LIST_EACH (const struct outside_frame, frame, frames) {
        struct site_frames site = resolve_outside_frame(resolver, frame);
        descent = add_site(resolver, descent, &site, 0);
    }
    return with_a_frame(resolver, descent.path);
}

struct activity_at resolve_activity(struct resolver *resolver, pp_ref node, uint32_t cause,
                                    pp_ref detail) {
    bool is_lock = recording_get(resolver->recording, detail, PP_LOCK_CLASS);
    return (struct activity_at){resolve_path(resolver, node),
                                is_lock ? resolve_lock_class(resolver, detail)->name
                                        : resolve_string(resolver, detail),
                                MIN(cause, PP_CAUSE_OTHER)};
}

struct path *resolve_wall_path(struct resolver *resolver, struct activity_at activity) {
    char name[512];
    snprintf(name, sizeof name, "[%s%s%.400s]", cause_name(activity.cause),
             *activity.detail ? ": " : "", activity.detail);
    return child_of(resolver, resolver->model->paths.entries.items[activity.path->id],
                    resolve_pseudo_frame(resolver, name, FRAME_MARK));
}
