/* The sequence open, close, open, close, close looks the same in both cases. The evidence is whose
   code, or whose thread, the middle close belongs to. */
#include "model/stale_close.h"

enum { OPENED, CLOSED, FAILED, EARLIER_OPENED, EARLIER_CLOSED, STEPS };

static bool passes_through(const struct path *path, const struct function *function) {
    for (; path->frame; path = path->parent)
        if (path->frame->function == function)
            return true;
    return false;
}

static bool is_same_line(const struct path *a, const struct path *b) {
    return path_in_user_code(a)->frame == path_in_user_code(b)->frame;
}

static bool is_same_function(const struct path *a, const struct path *b) {
    return path_in_user_code(a)->frame->function == path_in_user_code(b)->frame->function;
}

/* Whether the middle close shares a line or a function with the number's previous use, and not with
   the present one. */
static bool has_earlier_owners_code(const struct path *const paths[STEPS]) {
    if (is_same_line(paths[CLOSED], paths[EARLIER_CLOSED]) &&
        !is_same_line(paths[CLOSED], paths[FAILED]) &&
        !is_same_line(paths[OPENED], paths[EARLIER_OPENED]))
        return true;
    if (is_same_function(paths[CLOSED], paths[EARLIER_CLOSED]) &&
        !is_same_function(paths[CLOSED], paths[FAILED]) &&
        !is_same_function(paths[CLOSED], paths[OPENED]))
        return true;
    for (const struct path *at = path_in_user_code(paths[CLOSED]); at->frame; at = at->parent) {
        const struct function *function = at->frame->function;
        if (!passes_through(paths[OPENED], function) && !passes_through(paths[FAILED], function) &&
            (passes_through(paths[EARLIER_OPENED], function) ||
             passes_through(paths[EARLIER_CLOSED], function)))
            return true;
    }
    return false;
}

/* Whether one thread both opened the descriptor and failed to close it, while the middle close came
   from the thread that closed the number before. */
static bool has_earlier_owners_thread(struct merge *merge, const struct pp_step *steps) {
    const struct thread *threads[STEPS];
    for (size_t i = 0; i < STEPS; i++)
        threads[i] = merge_thread_of(merge, steps[i].node);
    return threads[OPENED] == threads[FAILED] && threads[CLOSED] != threads[OPENED] &&
           threads[EARLIER_OPENED] != threads[OPENED] && threads[CLOSED] == threads[EARLIER_CLOSED];
}

static int64_t times_closed(const struct model *model, const struct path *opened,
                            const struct path *closed) {
    struct closing wanted = {opened, closed, 0};
    const struct closing *closing = MAP_FIND(&model->closings, &wanted, count);
    return closing ? closing->count : 0;
}

/* Whether the close that failed normally closes this opener's descriptors, and the middle close
   normally closes another opener's. This test works even if the number was reused several times. */
static bool differs_from_normal_closes(const struct model *model,
                                       const struct path *const paths[STEPS]) {
    if (!times_closed(model, paths[OPENED], paths[FAILED]) ||
        is_same_line(paths[CLOSED], paths[FAILED]))
        return false;
    LIST_EACH (const struct closing, closing, &model->closings.entries)
        if (is_same_line(closing->closed, paths[CLOSED]) &&
            !is_same_line(closing->opened, paths[OPENED]))
            return true;
    return false;
}

bool is_stale_close(struct merge *merge, const struct pp_problem *problem) {
    if (!problem->steps[EARLIER_CLOSED].node)
        return false;
    const struct path *paths[STEPS];
    for (size_t i = 0; i < STEPS; i++)
        paths[i] = resolve_path(&merge->resolver, problem->steps[i].node);
    /* A line that has also closed this opener's descriptors without any harm is their rightful
       closer. */
    if (times_closed(merge->model, paths[OPENED], paths[CLOSED]) > (int64_t)problem->count)
        return false;
    return (paths[OPENED] != paths[EARLIER_OPENED] && has_earlier_owners_code(paths)) ||
           has_earlier_owners_thread(merge, problem->steps) ||
           differs_from_normal_closes(merge->model, paths);
}
