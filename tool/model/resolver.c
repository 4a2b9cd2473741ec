#include "model/resolver.h"

#include "base/pool.h"
#include "base/text.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* What a number or a reference has resolved to. */
struct memo {
    uint64_t key;
    void *result;
};

struct node_memo {
    struct path *path;
    struct node_memo *child; /* on the way back down */
};

static struct memo *memo_for(struct map *map, uint64_t key) {
    struct memo memo = {.key = key};
    return MAP_INTERN(map, &memo, result);
}

struct resolver resolver_for(struct model *model, const struct recording *recording) {
    struct map empty = {.entries.pool = recording->pool};
    size_t nodes_size = recording->records[PP_NODE].count * sizeof(struct node_memo);
    return (struct resolver){model, recording, pool_alloc(recording->pool, nodes_size), empty,
                             empty};
}

const char *resolve_text(struct resolver *resolver, const char *text) {
    return map_intern_text(&resolver->model->texts, text ? text : "");
}

const char *resolve_string(struct resolver *resolver, pp_ref string) {
    return resolve_text(resolver, recording_string(resolver->recording, string));
}

/* ---- Functions and frames ---- */

struct demangled {
    jmp_buf too_long; /* a short symbol can stand for a name of any length */
    size_t length;
    char text[16384];
};

static void add_piece(const char *piece, size_t length, void *context) {
    struct demangled *name = context;
    if (length >= sizeof name->text - name->length)
        longjmp(name->too_long, 1);
    memcpy(name->text + name->length, piece, length);
    name->length += length;
    name->text[name->length] = '\0';
}

/* A parallel region or a coroutine's body is not the function that it is named after. */
static const char *outlined_suffix(const char *symbol) {
    static const char *const suffixes[] = {"._omp_fn", ".actor", ".destroy"};
    const char *found = NULL;
    for (size_t i = 0; !found && i < sizeof suffixes / sizeof *suffixes; i++)
        found = strstr(symbol, suffixes[i]);
    return found ? found : "";
}

static const char *source_name(struct resolver *resolver, const char *symbol) {
    struct demangled name;
    name.length = 0;
    if (setjmp(name.too_long))
        return symbol;
    if (!cplus_demangle_v3_callback(symbol, DMGL_ANSI, add_piece, &name) || !name.length)
        return symbol;
    const char *suffix = outlined_suffix(symbol);
    add_piece(suffix, strlen(suffix), &name);
    return resolve_text(resolver, name.text);
}

static struct function *function_named(struct resolver *resolver, const char *symbol,
                                       const char *file) {
    struct map *functions = &resolver->model->functions;
    struct function wanted = {resolve_text(resolver, symbol && *symbol ? symbol : "[unknown]"),
                              resolve_text(resolver, file), .id = functions->entries.count,
                              .module = ""};
    struct function *function = MAP_INTERN(functions, &wanted, id);
    if (!function->name)
        function->name = source_name(resolver, function->symbol);
    return function;
}

static struct frame *frame_like(struct resolver *resolver, struct frame frame) {
    frame.id = resolver->model->frames.entries.count;
    return MAP_INTERN(&resolver->model->frames, &frame, id);
}

static struct frame *stand_in_frame(struct resolver *resolver, const char *name) {
    const struct function *function = function_named(resolver, name, NULL);
    return frame_like(resolver, (struct frame){.function = function, .file = function->file});
}

const struct frame *resolve_function(struct resolver *resolver, uint32_t number) {
    struct memo *memo = memo_for(&resolver->functions, number);
    if (memo->result)
        return memo->result;
    struct recorded_function recorded = recording_function(resolver->recording, number);
    struct function *function = function_named(resolver, recorded.symbol, recorded.file);
    if (!*function->module) {
        function->module = resolve_text(resolver, recorded.module);
        function->line = recorded.line;
    }
    struct frame frame = {function, function->file, .line = recorded.line,
                          .flags = recorded.flags & PP_IN_SYSTEM_HEADER ? FRAME_SYSTEM : 0};
    return memo->result = frame_like(resolver, frame);
}

/* ---- Paths ---- */

static struct path *child_of(struct resolver *resolver, struct path *parent,
                             const struct frame *frame) {
    struct map *paths = &resolver->model->paths;
    size_t new_id = paths->entries.count;
    struct path wanted = {parent, frame, new_id, .next_sibling = parent->first_child,
                          .depth = parent->depth + 1};
    struct path *path = MAP_INTERN(paths, &wanted, id);
    if (path->id == new_id)
        parent->first_child = path;
    resolver->model->deepest = MAX(resolver->model->deepest, path->depth);
    return path;
}

struct path *resolve_call(struct resolver *resolver, struct path *caller, uint32_t number) {
    return child_of(resolver, caller, resolve_function(resolver, number));
}

static struct path *with_a_frame(struct resolver *resolver, struct path *path) {
    return path->frame ? path : child_of(resolver, path, stand_in_frame(resolver, NULL));
}

static struct frame frame_at(struct resolver *resolver, struct pp_location location) {
    const char *file = resolve_string(resolver, location.file);
    const char *symbol = recording_string(resolver->recording, location.function);
    return (struct frame){function_named(resolver, symbol, file), file, .line = location.line,
                          .flags = FRAME_CALL_SITE |
                                   (location.flags & PP_IN_SYSTEM_HEADER ? FRAME_SYSTEM : 0)};
}

/* A site's first line takes the place of its function's frame. That function is missing from the
   path if it has no probes, and is then added. */
static struct path *path_to_site(struct resolver *resolver, struct path *path,
                                 const struct pp_site *site) {
    size_t count = RECORD_ITEMS(site, locations, site->location_count);
    for (size_t i = 0; i < count; i++) {
        struct frame frame = frame_at(resolver, site->locations[i]);
        if (i > 0) {
            frame.flags |= FRAME_INLINED;
        } else if (path->frame && (!site->locations[0].function ||
                                   path->frame->function->name == frame.function->name)) {
            frame.function = path->frame->function;
            path = path->parent;
        }
        path = child_of(resolver, path, frame_like(resolver, frame));
    }
    path = with_a_frame(resolver, path);
    const char *library = resolve_string(resolver, site->library);
    if (!*library)
        return path;
    struct frame frame = *path->frame;
    frame.library = library;
    return child_of(resolver, path->parent, frame_like(resolver, frame));
}

static struct path *step_down(struct resolver *resolver, struct path *path,
                              const struct pp_node *node) {
    const struct pp_site *site = recording_get(resolver->recording, node->site, PP_SITE);
    if (node->function)
        path = resolve_call(resolver, path, node->function);
    else if (site)
        path = path_to_site(resolver, path, site);
    else if (node->flags & PP_NODE_OVERFLOW)
        path = child_of(resolver, path, stand_in_frame(resolver, "[paths with no room]"));
    path->flags |= node->flags;
    return path;
}

static int by_address(const void *record, const void *slot) {
    return LARGER_FIRST(*(const void *const *)slot, record);
}

/* NULL if the reference is not to a node. */
static struct node_memo *memo_of_node(struct resolver *resolver, pp_ref node) {
    const struct list *nodes = &resolver->recording->records[PP_NODE];
    const struct pp_node *record = recording_get(resolver->recording, node, PP_NODE);
    void **slot = record && nodes->count
                      ? bsearch(record, nodes->items, nodes->count, sizeof(void *), by_address)
                      : NULL;
    return slot ? &resolver->nodes[slot - nodes->items] : NULL;
}

static const struct pp_node *node_of_memo(const struct resolver *resolver,
                                          const struct node_memo *memo) {
    return resolver->recording->records[PP_NODE].items[memo - resolver->nodes];
}

struct path *resolve_path(struct resolver *resolver, pp_ref node) {
    struct node_memo *memo = memo_of_node(resolver, node), *unresolved = NULL;
    for (; memo && !memo->path;
         memo = memo_of_node(resolver, node_of_memo(resolver, memo)->parent)) {
        memo->path = resolver->model->root; /* ends a loop of parents in a damaged file */
        memo->child = unresolved;
        unresolved = memo;
    }
    struct path *path = memo ? memo->path : resolver->model->root;
    for (; unresolved; unresolved = unresolved->child)
        unresolved->path = path = step_down(resolver, path, node_of_memo(resolver, unresolved));
    return with_a_frame(resolver, path);
}

/* ---- Locks ---- */

struct lock_class *resolve_lock_class(struct resolver *resolver, pp_ref lock_class) {
    static const struct pp_lock_class unknown;
    const struct pp_lock_class *record =
        recording_get(resolver->recording, lock_class, PP_LOCK_CLASS);
    struct memo *memo = memo_for(&resolver->lock_classes, record ? lock_class : 0);
    if (memo->result)
        return memo->result;
    record = record ? record : &unknown;

    struct lock_class wanted = {resolve_string(resolver, record->name),
                                resolve_string(resolver, record->file),
                                record->line,
                                record->kind == PP_LOCK_CONDITION,
                                record->kind,
                                .is_static = record->is_static,
                                .first_use = resolve_path(resolver, record->first_use)};
    const struct frame *first_use = path_at_lock_user(wanted.first_use)->frame;
    if (!*wanted.file) {
        wanted.file = first_use->file;
        wanted.line = first_use->line;
    }
    if (!*wanted.name) {
        wanted.is_static = false;
        wanted.name = resolve_text(
            resolver,
            text_format("%s in %s", wanted.is_condition ? "condition" : "lock",
                        first_use->library ? first_use->library : first_use->function->name));
    }
    return memo->result = MAP_INTERN(&resolver->model->lock_classes, &wanted, kind);
}

const char *resolve_lock_name(struct resolver *resolver, const struct pp_lock_name *name) {
    const struct lock_class *lock_class = resolve_lock_class(resolver, name->lock_class);
    const char *rest = lock_class->name, *gap;
    char filled[1024], *end = filled;
    if (!lock_class->is_static ||
        strlen(rest) + PP_LOCK_INDICES * sizeof "4294967295" > sizeof filled)
        return rest;
    for (size_t i = 0; i < PP_LOCK_INDICES && (gap = strstr(rest, "[]")); i++, rest = gap + 2)
        end += snprintf(end, (size_t)(filled + sizeof filled - end), "%.*s[%" PRIu32 "]",
                        (int)(gap - rest), rest, name->indices[i]);
    memcpy(end, rest, strlen(rest) + 1);
    return resolve_text(resolver, filled);
}
