/* Puts into words the misuse that the runtime recorded. Cycles of locks are in lock_orders.c. */
#include "analysis/findings.h"

#include "base/text.h"

static struct finding_step *add_recorded_step(struct finding *finding, const char *label,
                                              const struct problem *problem, size_t index) {
    const struct problem_step *step = problem->steps.items[index];
    return add_step(finding, label, place_of(step->path));
}

static void describe_stale_close(struct finding *finding, const struct problem *problem) {
    finding->title = text_format("descriptor %d was closed again after its number had been reused",
                                 problem->descriptor);
    add_recorded_step(finding, "the number's last open", problem, 3);
    add_recorded_step(finding, "its close", problem, 4);
    add_recorded_step(finding, "reused", problem, 0);
    finding->culprit = &add_recorded_step(finding, "closed again", problem, 1)->place;
    add_recorded_step(finding, "so this close failed", problem, 2);
    finding->advice = "Set the variable to -1 when it is closed. If that close was meant for the "
                      "new descriptor, the one that failed is the mistake.";
}

static void describe_exec_leak(struct finding *finding, const struct problem *problem) {
    const char *target = ((const struct problem_step *)problem->steps.items[0])->text;
    const char *program = ((const struct problem_step *)problem->steps.items[1])->text;
    finding->title = text_format("descriptor %d%s was inherited by %s", problem->descriptor,
                                 *target ? text_format(" (%s)", target) : "",
                                 *program ? text_format("`%s`", program) : "another program");
    finding->target = target;
    add_recorded_step(finding, "opened", problem, 0);
    add_recorded_step(finding, "started", problem, 1);
    finding->advice = "Open it with O_CLOEXEC, SOCK_CLOEXEC or fopen's \"e\", unless the other "
                      "program is meant to have it.";
}

/* The last step is the mistake. */
static void add_three_steps(struct finding *finding, const struct problem *problem,
                            const char *const labels[3]) {
    for (size_t i = 0; i < 3 && i < problem->steps.count; i++)
        finding->culprit = &add_recorded_step(finding, labels[i], problem, i)->place;
}

static void describe_double_close(struct finding *finding, const struct problem *problem) {
    if (problem->is_stale) {
        describe_stale_close(finding, problem);
        return;
    }
    finding->title = text_format("descriptor %d was closed twice", problem->descriptor);
    add_three_steps(finding, problem, (const char *[]){"opened", "closed", "closed again"});
}

static void describe_double_release(struct finding *finding, const struct problem *problem) {
    finding->title = text_format("a handle of %s was released twice", problem->resource->name);
    add_three_steps(finding, problem, (const char *[]){"acquired", "released", "released again"});
}

static void describe_lock_misuse(struct finding *finding, const struct problem *problem) {
    static const struct {
        const char *title, *label;
    } wording[] = {
        [PP_UNLOCK_NOT_HELD] = {"was unlocked by a thread that did not hold it", "unlocked"},
        [PP_DESTROY_LOCKED] = {"was destroyed while locked", "destroyed"},
        [PP_EXIT_LOCKED] = {"was still held when its thread ended", "taken"},
    };
    const struct problem_step *step = problem->steps.items[0];
    finding->title = text_format("%s %s", step->lock_name, wording[problem->kind].title);
    add_lock_step(finding, wording[problem->kind].label, step->lock_name, step->path);
    if (step->holder && step->holder != step->path)
        add_lock_step(finding, "taken", step->lock_name, step->holder);
}

static const struct {
    enum pp_problem_kind recorded;
    enum finding_kind kind;
    void (*describe)(struct finding *finding, const struct problem *problem);
} misuses[] = {
    {PP_DOUBLE_CLOSE, FINDING_DOUBLE_CLOSE, describe_double_close},
    {PP_UNLOCK_NOT_HELD, FINDING_UNLOCK_NOT_HELD, describe_lock_misuse},
    {PP_DESTROY_LOCKED, FINDING_DESTROY_LOCKED, describe_lock_misuse},
    {PP_EXIT_LOCKED, FINDING_EXIT_LOCKED, describe_lock_misuse},
    {PP_DOUBLE_RELEASE, FINDING_DOUBLE_RELEASE, describe_double_release},
    {PP_EXEC_LEAK, FINDING_EXEC_LEAK, describe_exec_leak},
};

void detect_misuse(const struct model *model, struct list *findings) {
    LIST_EACH (const struct problem, problem, &model->problems.entries)
        for (size_t i = 0; i < sizeof misuses / sizeof *misuses; i++) {
            if (misuses[i].recorded != problem->kind)
                continue;
            struct finding *finding =
                new_finding(misuses[i].kind, problem->process, problem->count);
            misuses[i].describe(finding, problem);
            list_add(findings, finding);
        }
}
