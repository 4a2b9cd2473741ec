#include "analysis/functions.h"

#include "analysis/naming.h"
#include "base/pool.h"
#include "model/lock_wrappers.h"

struct visit {
    struct function_profile *function;
    const struct frame *frame;
    /* If the frame is folded into the two above: the outermost of the folded ones. Else NULL. */
    const struct function *folded_call;
    /* The call that led here: from any line, and from its own. NULL at the outermost frame. */
    struct call_profile *call, *call_at_line;
};

struct profiling {
    const struct counter *counter;
    const char *kept_stdlib;
    bool folds_wrappers;
    const struct amount *totals; /* by path id */
    struct map functions, lines, folded_calls, calls, calls_at_lines;
    struct visit *trail; /* by depth */
    size_t depth;
};

static struct amount *subtree_totals(const struct list *paths, const struct counter *counter) {
    struct amount *totals = NEW_ARRAY(struct amount, paths->count);
    for (size_t id = paths->count; --id > 0;) {
        const struct path *path = paths->items[id];
        amount_add(&totals[id], path_amount(path, counter), counter->kind);
        amount_add(&totals[path->parent->id], totals[id], counter->kind);
    }
    return totals;
}

static void leave_down_to(struct profiling *profiling, size_t depth) {
    for (; profiling->depth > depth; profiling->depth--) {
        struct visit *visit = &profiling->trail[profiling->depth];
        visit->function->times_on_path -= !visit->folded_call;
        if (visit->call) {
            visit->call->times_on_path--;
            visit->call_at_line->times_on_path--;
        }
    }
}

/* Code with no lines counts as one line of its function. */
static void add_own(struct profiling *profiling, const struct visit *visit, struct amount own) {
    struct function_profile *function = visit->function;
    amount_add(&function->own, own, profiling->counter->kind);
    if (!own.value)
        return;
    bool has_line = visit->frame->flags & FRAME_CALL_SITE;
    struct line_profile wanted = {function, has_line ? visit->frame->file : NULL,
                                  .line = has_line ? visit->frame->line : 0};
    struct line_profile *line = MAP_INTERN(&profiling->lines, &wanted, own);
    line->own += own.value;
    if (!function->hottest || line->own > function->hottest->own)
        function->hottest = line;
    if (!visit->folded_call)
        return;
    struct folded_call blank = {line, .name = visit->folded_call->name};
    struct folded_call *call = MAP_INTERN(&profiling->folded_calls, &blank, own);
    call->own += own.value;
    if (!line->most_in || call->own > line->most_in->own)
        line->most_in = call;
}

/* A path that has nothing else keeps its outermost frame. */
static bool is_folded(const struct profiling *profiling, const struct frame *frame) {
    bool is_helper =
        frame_is_stdlib(frame) || (profiling->folds_wrappers && is_lock_wrapper(frame));
    return profiling->depth && is_helper &&
           !(profiling->kept_stdlib && function_matches(frame->function, profiling->kept_stdlib));
}

static void fold(struct profiling *profiling, const struct path *path) {
    const struct visit *outer = &profiling->trail[profiling->depth];
    struct visit visit = {outer->function, outer->frame,
                          .folded_call =
                              outer->folded_call ? outer->folded_call : path->frame->function};
    add_own(profiling, &visit, path_amount(path, profiling->counter));
    profiling->trail[++profiling->depth] = visit;
}

static struct call_profile *add_call(struct map *calls, struct call_profile wanted,
                                     struct amount total, enum counter_kind kind) {
    struct call_profile *call = MAP_INTERN(calls, &wanted, total);
    if (!call->times_on_path++)
        amount_add(&call->total, total, kind);
    return call;
}

static void enter(struct profiling *profiling, const struct path *path) {
    enum counter_kind kind = profiling->counter->kind;
    struct amount total = profiling->totals[path->id];
    const struct function *source = path->frame->function;
    struct function_profile wanted = {source->name, source->file, source->binary,
                                      .line = source->line};
    struct function_profile *function = MAP_INTERN(&profiling->functions, &wanted, own);
    struct visit visit = {function, .frame = path->frame};
    add_own(profiling, &visit, path_amount(path, profiling->counter));
    function->flags |= path->flags;
    if (!function->times_on_path++)
        amount_add(&function->total, total, kind);

    if (profiling->depth) {
        const struct frame *caller = profiling->trail[profiling->depth].frame;
        struct call_profile call = {profiling->trail[profiling->depth].function,
                                    .callee = function};
        visit.call = add_call(&profiling->calls, call, total, kind);
        if (caller->flags & FRAME_CALL_SITE) {
            call.file = caller->file;
            call.line = caller->line;
        }
        visit.call_at_line = add_call(&profiling->calls_at_lines, call, total, kind);
    }
    profiling->trail[++profiling->depth] = visit;
}

static int largest_call_first(const void *left, const void *right) {
    const struct call_profile *a = left, *b = right;
    return LARGER_FIRST(a->total.value, b->total.value);
}

static int largest_total_first(const void *left, const void *right) {
    const struct function_profile *a = left, *b = right;
    return LARGER_FIRST(a->total.value, b->total.value);
}

static int largest_own_first(const void *left, const void *right) {
    const struct function_profile *a = left, *b = right;
    return LARGER_FIRST(a->own.value, b->own.value);
}

struct list function_profiles(const struct model *model, const struct counter *counter,
                              enum function_order order, const char *kept_stdlib) {
    const struct list *paths = &model->paths.entries;
    struct profiling profiling = {counter, kept_stdlib, folds_lock_wrappers(counter),
                                  subtree_totals(paths, counter),
                                  .trail = NEW_ARRAY(struct visit, model->deepest + 1)};
    for (const struct path *path = model->root; (path = path_next(path));) {
        leave_down_to(&profiling, path->depth - 1);
        if (!amount_is_zero(profiling.totals[path->id]))
            (is_folded(&profiling, path->frame) ? fold : enter)(&profiling, path);
    }
    list_sort(&profiling.calls.entries, largest_call_first);
    LIST_EACH (const struct call_profile, call, &profiling.calls.entries)
        list_add(&call->caller->callees, call);
    list_sort(&profiling.calls_at_lines.entries, largest_call_first);
    LIST_EACH (const struct call_profile, call, &profiling.calls_at_lines.entries)
        list_add(&call->callee->callers, call);
    struct list functions = {0};
    LIST_EACH (const struct function_profile, function, &profiling.functions.entries)
        if (order == BY_TOTAL || !amount_is_zero(function->own))
            list_add(&functions, function);
    list_sort(&functions, order == BY_TOTAL ? largest_total_first : largest_own_first);
    return functions;
}

const struct function_profile *profile_like(const struct list *profiles,
                                            const struct function_profile *function) {
    LIST_EACH (const struct function_profile, other, profiles)
        if (memcmp(other, function, offsetof(struct function_profile, own)) == 0)
            return other;
    return NULL;
}

static void keep_largest(struct map *places, struct place place, struct amount amount) {
    struct place *largest = places_add(places, place, 0, amount.count);
    if (amount.value > largest->value) {
        largest->value = amount.value;
        largest->path = place.path;
        largest->stack = place.stack;
    }
}

struct list counter_places(const struct model *model, const struct counter *counter) {
    struct map places = {0};
    LIST_EACH (const struct path, path, &model->paths.entries) {
        struct amount own = path_amount(path, counter);
        if (own.value && counter->kind == COUNTER_MAXIMUM)
            keep_largest(&places, place_of(path), own);
        else if (own.value)
            places_add(&places, place_for_counter(counter, path), own.value, own.count);
    }
    return places_ranked(&places);
}

struct list peak_places(const struct model *model, const struct counter *counter) {
    struct map places = {0};
    LIST_EACH (const struct path, path, &model->paths.entries) {
        int64_t peak = path_amount(path, counter).peak;
        if (peak)
            keep_largest(&places, place_of(path), (struct amount){.value = peak});
    }
    return places_ranked(&places);
}
