/* Findings of descriptors that ran out, and of descriptors and handles that leaked. */
#include "analysis/findings.h"

#include "base/text.h"

#include <errno.h>

enum { MOST_PLACES = 5 };

static void add_counted_steps(struct finding *finding, const struct list *places,
                              const char *label) {
    LIST_EACH (const struct place, place, places)
        if (place_at < MOST_PLACES)
            add_step(finding, text_format("%s %s", format_count(place->value), label), *place);
}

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

void detect_exhaustions(const struct model *model, struct list *findings) {
    LIST_EACH (const struct process, process, &model->processes)
        if (process->exhaustion)
            list_add(findings, exhaustion_finding(process));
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
        has_informative_target(first) ? first->target : descriptor_kinds_text(group->kinds);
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

void detect_leaks(const struct model *model, struct list *findings) {
    struct list groups = all_leak_groups(model);
    LIST_EACH (const struct descriptor_group, group, &groups)
        if (group->verdict >= VERDICT_LEFT_OPEN)
            list_add(findings, leak_finding(group, &group->descriptors));
}
