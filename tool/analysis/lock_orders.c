/* Detects cycles in the order of locks, and tells those that can hang from those that are only
   suspect. */
#include "analysis/findings.h"

#include "base/text.h"

static const struct wording {
    enum pp_problem_kind kind;
    const char *title, *advice;
} wordings[] = {
    /* The most severe comes first. */
    {PP_LOCK_ORDER, "locks are taken in orders that can deadlock", NULL},
    {PP_ORDER_IN_ONE_THREAD, "one thread takes locks in conflicting orders",
     "This can deadlock only if a second thread ever runs one of these lines."},
    {PP_ORDER_OF_NEW_LOCK, "a new lock is first taken out of order",
     "This is safe if no other thread can reach the new lock by then."},
    {PP_ORDER_OF_CLASSES, "classes of locks are taken in conflicting orders",
     "These were different objects. It can deadlock if they are ever the same."},
};

static const struct wording *wording_of(enum pp_problem_kind kind) {
    const struct wording *wording = wordings;
    while (wording->kind != kind)
        wording++;
    return wording;
}

static bool names_lock(const struct finding *finding, const char *name) {
    LIST_EACH (const struct finding_step, step, &finding->steps)
        if (step->lock_name == name)
            return true;
    return false;
}

static const struct finding *deadlock_of(const struct problem *cycle, const struct list *earlier) {
    LIST_EACH (const struct finding, hang, earlier) {
        bool has_all = hang->kind == FINDING_DEADLOCK;
        LIST_EACH (const struct problem_step, step, &cycle->steps)
            has_all = has_all && names_lock(hang, step->lock_name);
        if (has_all)
            return hang;
    }
    return NULL;
}

/* If the program has deadlocked on a cycle's locks, the cycle is a problem, however harmless it
   seemed. */
static struct finding *order_finding(const struct problem *cycle, const struct list *earlier) {
    struct finding *finding = new_finding(FINDING_LOCK_ORDER, cycle->process, cycle->count);
    finding->duplicate_of = deadlock_of(cycle, earlier);
    const struct wording *wording = finding->duplicate_of ? wordings : wording_of(cycle->kind);
    const struct problem_step *before = cycle->steps.items[cycle->steps.count - 1];
    struct list names = {0};
    LIST_EACH (const struct problem_step, step, &cycle->steps) {
        list_add(&names, before->lock_name);
        if (step->holder)
            add_lock_step(finding, text_format("held %s", before->lock_name), before->lock_name,
                          step->holder);
        const char *label =
            step->holder ? text_format("  and took %s", step->lock_name)
                         : text_format("took %s after %s", step->lock_name, before->lock_name);
        finding->culprit = &add_lock_step(finding, label, step->lock_name, step->path)->place;
        before = step;
    }
    finding->is_warning = wording->kind != PP_LOCK_ORDER;
    finding->title = text_format("%s: %s", wording->title, cycle_text(names));
    finding->advice = wording->advice;
    return finding;
}

/* The most severe kind of cycle that was seen among one set of lock classes. */
struct most_severe {
    uint64_t classes; /* a hash */
    const struct wording *wording;
};

static struct most_severe *most_severe_like(struct map *known, const struct problem *cycle) {
    struct most_severe wanted = {0, wording_of(cycle->kind)};
    struct map classes = {0};
    LIST_EACH (const struct problem_step, step, &cycle->steps)
        if (set_add(&classes, (uintptr_t)step->lock_class))
            wanted.classes += hash_with(0, (uintptr_t)step->lock_class);
    struct most_severe *most_severe = MAP_INTERN(known, &wanted, wording);
    if (wanted.wording < most_severe->wording)
        most_severe->wording = wanted.wording;
    return most_severe;
}

/* Locks with no name are classed by the path that first took them, so one lock wrapper makes many
   classes of one name. Cycles between those all read the same, and only the first is told. */
static bool reads_like_earlier(struct map *told, const struct problem *cycle) {
    uint64_t names = 0;
    LIST_EACH (const struct problem_step, step, &cycle->steps)
        names += hash_with(0, (uintptr_t)step->lock_name);
    return cycle->kind == PP_ORDER_OF_CLASSES && !set_add(told, names);
}

/* The runtime records a cycle again whenever it becomes more severe, and once more between the
   classes. Only the most severe of those is reported. */
void detect_lock_orders(const struct model *model, struct list *findings) {
    struct list earlier = *findings, cycles = {0}, most_severe_of_each = {0};
    struct map known = {0}, told = {0};
    LIST_EACH (const struct problem, problem, &model->problems.entries)
        if (pp_is_cycle(problem->kind)) {
            list_add(&cycles, problem);
            list_add(&most_severe_of_each, most_severe_like(&known, problem));
        }
    LIST_EACH (const struct problem, cycle, &cycles)
        if (((const struct most_severe *)most_severe_of_each.items[cycle_at])->wording->kind ==
                cycle->kind &&
            !reads_like_earlier(&told, cycle))
            list_add(findings, order_finding(cycle, &earlier));
}
