#include "analysis/findings.h"

#include "analysis/contention.h"
#include "analysis/hangs.h"
#include "analysis/lock_orders.h"
#include "analysis/memory_findings.h"
#include "analysis/naming.h"
#include "analysis/unjoined.h"
#include "base/pool.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

enum { MOST_PLACES = 5, MOST_LOCKS = 3 };

_Static_assert((int)FINDING_LOCK_ORDER == (int)PP_LOCK_ORDER, "the kinds start alike");

_Static_assert(FINDING_KIND_COUNT <= 32, "a set of kinds is 32 bits");

const struct kind_facts *kind_facts(enum finding_kind kind) {
    static const struct kind_facts facts[] = {
#define FINDING_KIND(name, text, subject, gravity, meaning)                                        \
    {text, OF_##subject, GRAVITY_##gravity, meaning},
#include "analysis/finding_kinds.def"
    };
    return &facts[kind];
}

const char *finding_kind_name(enum finding_kind kind) {
    return kind_facts(kind)->name;
}

uint32_t kinds_of_gravity(enum gravity gravity) {
    uint32_t kinds = 0;
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        enum gravity own = kind_facts(kind)->gravity;
        if (own == gravity || (own == GRAVITY_EITHER && gravity <= GRAVITY_WARNING))
            kinds |= 1U << kind;
    }
    return kinds;
}

uint32_t kind_named(const char *name, uint32_t kinds) {
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (strcasecmp(name, finding_kind_name(kind)) == 0)
            return kinds & 1U << kind;
    return 0;
}

const char *kinds_text(uint32_t kinds) {
    struct list names = {0};
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (kinds & 1U << kind)
            list_add(&names, finding_kind_name(kind));
    return text_join(&names, ", ");
}

const char *finding_text(const struct finding *finding) {
    if (finding->count <= 1 || finding->title_has_count)
        return finding->title;
    return text_format("%s, %s times", finding->title, format_count(finding->count));
}

struct finding *new_finding(enum finding_kind kind, const struct process *process, int64_t count) {
    struct finding *finding = NEW(struct finding);
    *finding = (struct finding){.kind = kind,
                                .is_warning = kind_facts(kind)->gravity == GRAVITY_WARNING,
                                .count = count,
                                .process = process};
    return finding;
}

struct finding_step *add_step(struct finding *finding, const char *label, struct place place) {
    struct finding_step *step = NEW(struct finding_step);
    *step = (struct finding_step){.label = label, .place = place};
    list_add(&finding->steps, step);
    if (!finding->culprit)
        finding->culprit = &step->place;
    return step;
}

struct finding_step *add_lock_step(struct finding *finding, const char *label,
                                   const char *lock_name, const struct path *path) {
    struct finding_step *step = add_step(finding, label, place_of_lock_use(path));
    step->lock_name = lock_name;
    return step;
}

static void add_counted_steps(struct finding *finding, const struct list *places,
                              const char *label) {
    LIST_EACH (const struct place, place, places)
        if (place_at < MOST_PLACES)
            add_step(finding, text_format("%s %s", format_count(place->value), label), *place);
}

const char *cycle_text(struct list names) {
    if (!names.count)
        return "";
    if (names.count > MOST_PLACES) {
        names.items[MOST_PLACES - 1] = text_format("%zu more", names.count - MOST_PLACES + 1);
        names.count = MOST_PLACES;
    }
    list_add(&names, names.items[0]);
    return text_join(&names, " → ");
}

/* ---- Misuse ---- */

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

static void describe_double_close(struct finding *finding, const struct problem *problem) {
    static const char *const labels[] = {"opened", "closed", "closed again"};
    finding->title = text_format("descriptor %d was closed twice", problem->descriptor);
    LIST_EACH (const struct problem_step, step, &problem->steps)
        if (step_at < sizeof labels / sizeof *labels)
            finding->culprit = &add_step(finding, labels[step_at], place_of(step->path))->place;
}

static void describe_double_release(struct finding *finding, const struct problem *problem) {
    static const char *const labels[] = {"acquired", "released", "released again"};
    finding->title = text_format("a handle of %s was released twice", problem->resource->name);
    LIST_EACH (const struct problem_step, step, &problem->steps)
        if (step_at < sizeof labels / sizeof *labels)
            finding->culprit = &add_step(finding, labels[step_at], place_of(step->path))->place;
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

static struct finding *misuse_finding(const struct problem *problem) {
    enum finding_kind kind =
        problem->kind == PP_EXEC_LEAK ? FINDING_EXEC_LEAK : (enum finding_kind)problem->kind;
    struct finding *finding = new_finding(kind, problem->process, problem->count);
    if (problem->kind == PP_EXEC_LEAK)
        describe_exec_leak(finding, problem);
    else if (problem->is_stale)
        describe_stale_close(finding, problem);
    else if (problem->kind == PP_DOUBLE_CLOSE)
        describe_double_close(finding, problem);
    else if (problem->kind == PP_DOUBLE_RELEASE)
        describe_double_release(finding, problem);
    else
        describe_lock_misuse(finding, problem);
    return finding;
}

/* What the runtime itself reported: its problems, or its warnings. */
static struct list find_misuse(const struct model *model, const struct list *hangs,
                               bool are_warnings) {
    struct list all = {0}, findings = {0};
    LIST_EACH (const struct problem, problem, &model->problems.entries)
        if (!pp_is_cycle(problem->kind))
            list_add(&all, misuse_finding(problem));
    list_add_all(&all, find_lock_orders(model, hangs));
    LIST_EACH (const struct finding, finding, &all)
        if (finding->is_warning == are_warnings)
            list_add(&findings, finding);
    return findings;
}

struct list find_problems(const struct model *model) {
    struct list hangs = find_hangs(model), findings = {0};
    list_add_all(&findings, hangs);
    list_add_all(&findings, find_misuse(model, &hangs, false));
    list_add_all(&findings, find_lost_memory(model));
    return findings;
}

struct list find_warnings(const struct model *model) {
    struct list hangs = find_hangs(model);
    struct list findings = find_misuse(model, &hangs, true);
    list_add_all(&findings, find_unjoined_threads(model));
    list_add_all(&findings, find_own_allocators(model));
    return findings;
}

struct list without_retellings(struct list findings) {
    struct list kept = {0};
    LIST_EACH (const struct finding, finding, &findings) {
        bool is_told = false;
        for (size_t i = 0; finding->told_by && i < kept.count; i++)
            is_told |= kept.items[i] == finding->told_by;
        if (!is_told)
            list_add(&kept, finding);
    }
    return kept;
}

/* ---- Descriptors ---- */

static struct finding *exhaustion_finding(const struct process *process) {
    const struct exhaustion *exhaustion = process->exhaustion;
    struct finding *finding = new_finding(FINDING_EXHAUSTION, process, exhaustion->failures);
    const char *cause = exhaustion->error == ENFILE ? "ENFILE: the system's limit"
                                                    : text_format("EMFILE: the limit is %s",
                                                                  format_count(exhaustion->limit));
    finding->title = text_format("ran out of descriptors %s into the run (%s)",
                                 format_duration(exhaustion->when_ns), cause);
    add_step(finding, "failed", place_of(exhaustion->path));
    struct map holders = {0};
    LIST_EACH (const struct descriptor_holder, holder, &exhaustion->holders)
        places_add(&holders, place_of(holder->path), holder->count, 0);
    struct list ranked = places_ranked(&holders);
    add_counted_steps(finding, &ranked, "then open from");
    return finding;
}

struct list find_exhaustions(const struct model *model) {
    struct list findings = {0};
    LIST_EACH (const struct process, process, &model->processes)
        if (process->exhaustion)
            list_add(&findings, exhaustion_finding(process));
    return findings;
}

struct list find_failures(const struct model *model) {
    struct list findings = find_problems(model);
    list_add_all(&findings, find_exhaustions(model));
    return findings;
}

static struct finding *handle_leak_finding(const struct descriptor_group *group,
                                           const struct list *handles) {
    const struct descriptor *first = handles->items[0];
    struct finding *finding = new_finding(FINDING_LEAK, first->process, (int64_t)handles->count);
    finding->title_has_count = true;
    finding->title = text_format("%s %s %s of %s acquired in %s%s", format_count(finding->count),
                                 group->resource->name,
                                 first->process->state == PROCESS_EXITED ? "leaked" : "still held",
                                 format_count(group->opened), group->place.function->name,
                                 group->verdict == VERDICT_RISING ? ", rising" : "");
    struct list stacks = descriptor_stacks(handles);
    add_counted_steps(finding, &stacks, "acquired");
    add_counted_steps(finding, &group->closers, "others released");
    return finding;
}

struct finding *leak_finding(const struct descriptor_group *group, const struct list *descriptors) {
    if (group->resource)
        return handle_leak_finding(group, descriptors);
    const struct descriptor *first = descriptors->items[0];
    int64_t count = (int64_t)descriptors->count;
    struct finding *finding = new_finding(FINDING_LEAK, first->process, count);
    finding->title_has_count = true;
    const char *target =
        has_telling_target(first) ? first->target : descriptor_kinds_text(group->kinds);
    const char *states = socket_states_text(descriptors);
    bool has_exited = first->process->state == PROCESS_EXITED;
    finding->title =
        text_format("%s %s of %s opened in %s%s (%s)", format_plural(count, "descriptor"),
                    has_exited ? "leaked" : "still open", format_count(group->opened),
                    group->place.function->name, group->verdict == VERDICT_RISING ? ", rising" : "",
                    *states ? text_format("%s; %s", target, states) : target);
    struct list stacks = descriptor_stacks(descriptors);
    add_counted_steps(finding, &stacks, "opened");
    add_counted_steps(finding, &group->closers, "others closed");
    return finding;
}

/* ---- Contention ---- */

static struct finding *contention_finding(const struct lock_class *lock_class) {
    struct finding *finding = new_finding(FINDING_CONTENTION, NULL, lock_class->totals.contended);
    const char *locks = lock_class->lock_count > 1
                            ? text_format("the %s locks of %s",
                                          format_count(lock_class->lock_count), lock_class->name)
                            : lock_class->name;
    finding->title =
        text_format("threads waited %s for %s", format_duration(lock_class->totals.wait_ns), locks);
    struct contention contention = contention_of(lock_class);
    const struct place *holder = most_blamed(&contention);
    if (holder)
        add_step(finding, text_format("%s while held by", format_duration(holder->value)), *holder);
    else
        add_step(finding, "first used", place_of_lock_use(lock_class->first_use));
    return finding;
}

struct list find_all(const struct model *model) {
    struct list findings = without_retellings(find_failures(model)),
                groups = all_leak_groups(model);
    LIST_EACH (const struct descriptor_group, group, &groups)
        if (group->verdict >= VERDICT_LEFT_OPEN)
            list_add(&findings, leak_finding(group, &group->descriptors));
    list_add_all(&findings, find_rising_heap(model));
    list_add_all(&findings, find_warnings(model));
    struct list classes =
        ranked_lock_classes(model, &(struct lock_filter){.min_wait_ns = NS_PER_MS});
    LIST_EACH (const struct lock_class, lock_class, &classes)
        if (lock_class_at < MOST_LOCKS)
            list_add(&findings, contention_finding(lock_class));
    return findings;
}
