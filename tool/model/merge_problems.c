/* The misuse that the runtime saw. */
#include "model/merge.h"

#include "base/pool.h"
#include "base/text.h"
#include "model/stale_close.h"

#include <inttypes.h>

static struct problem_step *read_step(struct merge *merge, struct pp_step recorded,
                                      enum pp_problem_kind kind) {
    struct problem_step *step = NEW(struct problem_step);
    step->path = resolve_path(&merge->resolver, recorded.node);
    if (kind == PP_EXEC_LEAK)
        step->text = resolve_string(&merge->resolver, recorded.text);
    else if (recorded.holder)
        step->holder = resolve_path(&merge->resolver, recorded.holder);
    step->lock_name = "";
    if (kind == PP_DOUBLE_CLOSE || kind == PP_DOUBLE_RELEASE || kind == PP_EXEC_LEAK)
        return step;
    step->lock_class = resolve_lock_class(&merge->resolver, recorded.lock.lock_class);
    step->lock_name = kind == PP_ORDER_OF_CLASSES
                          ? step->lock_class->name
                          : resolve_lock_name(&merge->resolver, &recorded.lock);
    return step;
}

/* A key made of a path's functions, the lines in its innermost real frame, and the library that
   made the call. The callers' lines are left out, so that one mistake is one problem from wherever
   it was reached. */
static const char *path_signature(const struct path *whole) {
    const struct path *path = path_before_library(whole);
    uint64_t hash = 0;
    for (bool has_line = true; path->frame; path = path->parent) {
        const struct frame *frame = path->frame;
        uint64_t step = (uint64_t)frame->function->id << 32 | (has_line ? frame->line : 0);
        has_line &= (frame->flags & FRAME_INLINED) != 0;
        hash = hash_with(hash + 1, step);
    }
    return text_format("%" PRIx64 " %p", hash, (const void *)path_library(whole));
}

/* The runtime may have taken for one class what the debug information shows to be several. */
static bool classes_meet(struct merge *merge, const struct pp_step *steps, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (resolve_lock_class(&merge->resolver, steps[i].lock.lock_class) !=
            resolve_lock_class(&merge->resolver, steps[(i + 1) % count].lock.indices[0]))
            return false;
    return true;
}

static void merge_problem(struct merge *merge, const struct pp_problem *record) {
    struct problem wanted = {.kind = record->kind,
                             .process = merge->process,
                             .tid = record->tid,
                             .descriptor = record->descriptor,
                             .when_ns = recording_moment_ns(merge->recording, record->when)};
    int64_t count = (int64_t)record->count;
    size_t step_count = RECORD_ITEMS(record, steps, record->step_count);
    if (!count || !step_count || (wanted.kind > PP_DOUBLE_RELEASE && !pp_is_warning(wanted.kind)))
        return;
    if (wanted.kind == PP_ORDER_OF_CLASSES && !classes_meet(merge, record->steps, step_count))
        return;
    if (wanted.kind == PP_EXEC_LEAK && step_count != 2)
        return;
    if (wanted.kind == PP_DOUBLE_CLOSE && step_count > PP_DOUBLE_CLOSE_STEPS) {
        wanted.is_stale = step_count == PP_DOUBLE_CLOSE_STEPS + 2 && is_stale_close(merge, record);
        step_count = wanted.is_stale ? step_count : PP_DOUBLE_CLOSE_STEPS;
    }
    if (wanted.kind == PP_DOUBLE_RELEASE &&
        !(wanted.resource = merge_resource_at(merge, (pp_ref)record->descriptor)))
        return;
    struct list parts = {0};
    list_add(&parts, wanted.resource ? wanted.resource->name : "");
    for (size_t i = 0; i < step_count; i++) {
        struct problem_step *step = read_step(merge, record->steps[i], wanted.kind);
        list_add(&wanted.steps, step);
        /* The descriptors from one line are one leak, whichever lines start the programs that
           inherit them. */
        if (wanted.kind != PP_EXEC_LEAK || i == 0)
            list_add(&parts, text_format("%d %p %s", (int)wanted.kind, (void *)step->lock_class,
                                         path_signature(step->path)));
    }
    wanted.signature = resolve_text(&merge->resolver, text_join(&parts, " "));
    struct problem *problem = MAP_INTERN(&merge->model->problems, &wanted, kind);
    problem->count += count;
}

void merge_problems(struct merge *merge) {
    LIST_EACH (const struct pp_problem, problem, &merge->recording->records[PP_PROBLEM])
        merge_problem(merge, problem);
}
