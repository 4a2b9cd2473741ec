#include "analysis/functions.h"

#include "analysis/naming.h"
#include "base/pool.h"
#include "model/lock_wrappers.h"

/* Where a frame's own amounts go. A million paths share a few frames, so each is looked up once. */
struct frame_profile {
    bool is_known, is_helper; /* a helper counts as the line that called it */
    struct function_profile *function;
    struct line_profile *line;
};

/* One frame of the path that the walk is at. */
struct visit {
    const struct frame *frame; /* its own, or else the one that it is folded into */
    struct function_profile *function;
    /* If it is folded: the outermost of the folded functions. Else NULL. */
    const struct function *folded_call;
    /* The call that led here: from any line, and from its own. NULL if calls are not wanted. */
    struct call_profile *call, *call_at_line;
    int64_t total; /* of the path and of the descendants seen so far */
};

struct profiling {
    const struct counter *counter;
    const char *kept_stdlib;
    bool wants_calls;
    struct frame_profile *frames; /* by frame id */
    struct map functions, lines, folded_calls, calls, calls_at_lines;
    struct visit *trail; /* by depth */
    size_t depth;
};

static struct frame_profile *profile_of_frame(const struct profiling *profiling,
                                              const struct frame *frame) {
    struct frame_profile *profile = &profiling->frames[frame->id];
    if (profile->is_known)
        return profile;
    const char *kept = profiling->kept_stdlib;
    profile->is_known = true;
    profile->is_helper = (frame_is_stdlib(frame) ||
                          (folds_lock_wrappers(profiling->counter) && is_lock_wrapper(frame))) &&
                         !(kept && function_matches(frame->function, kept));
    return profile;
}

/* Code with no lines counts as one line of its function. */
static struct line_profile *line_of(struct profiling *profiling, const struct frame *frame) {
    struct frame_profile *profile = &profiling->frames[frame->id];
    if (!profile->line) {
        bool has_line = frame->flags & FRAME_CALL_SITE;
        struct line_profile wanted = {profile->function, has_line ? frame->file : NULL,
                                      .line = has_line ? frame->line : 0};
        profile->line = MAP_INTERN(&profiling->lines, &wanted, own);
    }
    return profile->line;
}

static void add_own(struct profiling *profiling, struct visit *visit, struct amount own) {
    struct function_profile *function = visit->function;
    value_add(&visit->total, own.value, profiling->counter->kind);
    amount_add(&function->own, own, profiling->counter->kind);
    if (!own.value)
        return;
    struct line_profile *line = line_of(profiling, visit->frame);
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

static void enter_calls(struct profiling *profiling, const struct visit *caller,
                        struct visit *visit) {
    struct call_profile call = {caller->function, .callee = visit->function};
    visit->call = MAP_INTERN(&profiling->calls, &call, total);
    if (caller->frame->flags & FRAME_CALL_SITE) {
        call.file = caller->frame->file;
        call.line = caller->frame->line;
    }
    visit->call_at_line = MAP_INTERN(&profiling->calls_at_lines, &call, total);
    visit->call->times_on_path++;
    visit->call_at_line->times_on_path++;
}

/* Goes one step down. The outermost frame is never folded, since nothing called it. */
static struct visit *enter(struct profiling *profiling, const struct path *path) {
    const struct visit *caller = &profiling->trail[profiling->depth];
    struct visit *visit = &profiling->trail[++profiling->depth];
    const struct function *source = path->frame->function;
    struct frame_profile *profile = profile_of_frame(profiling, path->frame);
    if (profile->is_helper && caller->frame) {
        *visit = (struct visit){caller->frame, caller->function,
                                .folded_call = caller->folded_call ? caller->folded_call : source};
        return visit;
    }
    if (!profile->function) {
        struct function_profile wanted = {source->name, source->file, source->binary,
                                          .line = source->line};
        profile->function = MAP_INTERN(&profiling->functions, &wanted, own);
    }
    *visit = (struct visit){path->frame, .function = profile->function};
    visit->function->flags |= path->flags;
    visit->function->times_on_path++;
    if (profiling->wants_calls && caller->frame)
        enter_calls(profiling, caller, visit);
    return visit;
}

/* Goes one step up. In a recursion only the outermost visit adds to a total. */
static void leave(struct profiling *profiling) {
    enum counter_kind kind = profiling->counter->kind;
    struct visit *visit = &profiling->trail[profiling->depth--];
    value_add(&profiling->trail[profiling->depth].total, visit->total, kind);
    if (!visit->folded_call && !--visit->function->times_on_path)
        value_add(&visit->function->total, visit->total, kind);
    if (visit->call && !--visit->call->times_on_path)
        value_add(&visit->call->total, visit->total, kind);
    if (visit->call_at_line && !--visit->call_at_line->times_on_path)
        value_add(&visit->call_at_line->total, visit->total, kind);
}

/* The paths lie in memory in the order in which they were made, so each is fetched ahead of its
   turn. */
static void walk_paths(struct profiling *profiling, struct list paths) {
    enum { AHEAD = 16 };
    LIST_EACH (const struct path, path, &paths) {
        if (path_at + 2 * AHEAD < paths.count) {
            __builtin_prefetch(&((const struct path *)paths.items[path_at + 2 * AHEAD])->charges);
            __builtin_prefetch(paths.items[path_at + AHEAD]);
            __builtin_prefetch(((const struct path *)paths.items[path_at + AHEAD])->charges);
        }
        while (profiling->depth >= path->depth)
            leave(profiling);
        add_own(profiling, enter(profiling, path), path_amount(path, profiling->counter));
    }
    while (profiling->depth)
        leave(profiling);
}

static int largest_call_first(const void *left, const void *right) {
    const struct call_profile *a = left, *b = right;
    return LARGER_FIRST(a->total, b->total);
}

static int largest_total_first(const void *left, const void *right) {
    const struct function_profile *a = left, *b = right;
    return LARGER_FIRST(a->total, b->total);
}

static int largest_own_first(const void *left, const void *right) {
    const struct function_profile *a = left, *b = right;
    return LARGER_FIRST(a->own.value, b->own.value);
}

struct list function_profiles(const struct model *model, const struct counter *counter,
                              enum profile_view view, const char *kept_stdlib) {
    struct profiling profiling = {counter, kept_stdlib, view == VIEW_CALLERS,
                                  NEW_ARRAY(struct frame_profile, model->frames.entries.count),
                                  .trail = NEW_ARRAY(struct visit, model->deepest + 1)};
    walk_paths(&profiling, charged_paths(&model->paths, counter));
    list_sort(&profiling.calls.entries, largest_call_first);
    LIST_EACH (const struct call_profile, call, &profiling.calls.entries)
        list_add(&call->caller->callees, call);
    list_sort(&profiling.calls_at_lines.entries, largest_call_first);
    LIST_EACH (const struct call_profile, call, &profiling.calls_at_lines.entries)
        list_add(&call->callee->callers, call);
    struct list functions = {0};
    LIST_EACH (const struct function_profile, function, &profiling.functions.entries)
        if (view != VIEW_SELF || !amount_is_zero(function->own))
            list_add(&functions, function);
    list_sort(&functions, view == VIEW_SELF ? largest_own_first : largest_total_first);
    return functions;
}

const struct function_profile *profile_like(const struct list *profiles,
                                            const struct function_profile *function) {
    LIST_EACH (const struct function_profile, other, profiles)
        if (memcmp(other, function, offsetof(struct function_profile, own)) == 0)
            return other;
    return NULL;
}
