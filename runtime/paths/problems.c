#include "paths/problems.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/text.h"
#include "paths/thread.h"

enum { MOST_PROBLEMS = 10000 };

static PP_PER_RECORDING struct pp_map problems;

/* The steps are summed, so that a cycle is the same wherever it starts. */
static uint64_t key_of(enum pp_problem_kind kind, const struct pp_step *steps, uint32_t count) {
    uint64_t sum = 0;
    count = kind == PP_DOUBLE_CLOSE ? PP_DOUBLE_CLOSE_STEPS : count;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t path = steps[i].node ? pp_path_hash(pp_at(steps[i].node)) : 0;
        sum += pp_hash_number(path,
                              steps[i].lock.lock_class +
                                  (kind == PP_DOUBLE_CLOSE || kind == PP_DOUBLE_RELEASE ? i : 0));
    }
    return pp_hash_number(sum, kind);
}

static struct pp_problem *add_problem(uint64_t key, uint32_t step_count) {
    if (!pp_map_reserve(&problems) || problems.table->count >= MOST_PROBLEMS)
        return NULL;
    struct pp_problem *problem =
        pp_begin_record(sizeof *problem + step_count * sizeof *problem->steps);
    if (problem && problems.table->count == MOST_PROBLEMS - 1)
        pp_say("10000 distinct problems are the limit; further ones are only counted");
    return problem ? pp_map_put(&problems, key, problem) : NULL;
}

struct pp_problem *pp_report_problem(enum pp_problem_kind kind, int descriptor,
                                     const struct pp_step *steps, uint32_t step_count) {
    uint64_t key = key_of(kind, steps, step_count);
    pp_enter_critical();
    struct pp_problem *problem = pp_map_get(&problems, key);
    if (!problem)
        problem = add_problem(key, step_count);
    if (problem && pp_shared_add(&problem->count, 1) == 1) {
        problem->kind = kind;
        problem->tid = pp_local.tid;
        problem->when = pp_now();
        problem->descriptor = descriptor;
        problem->step_count = step_count;
        pp_copy(problem->steps, steps, step_count * sizeof *steps);
        pp_finish(problem, PP_PROBLEM);
    }
    pp_leave_critical();
    pp_lose(PP_LOSS_PROBLEMS, !problem);
    return problem;
}

uint64_t pp_count_problems(void) {
    uint64_t count = 0;
    pp_enter_critical();
    for (struct pp_map_entry *entry = NULL; (entry = pp_map_next(&problems, entry));) {
        const struct pp_problem *problem = entry->value;
        count += problem->count > 0 && !pp_is_warning(problem->kind);
    }
    pp_leave_critical();
    return count;
}
