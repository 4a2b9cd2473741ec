/* Detects threads that have ended, and whose stacks libc still keeps for a join that never came. */
#include "analysis/findings.h"

#include "base/text.h"

struct starter {
    uint64_t outline;
    struct place place; /* its value is how many */
    const struct process *process;
};

static bool waits_in_join(const struct process *process) {
    LIST_EACH (const struct thread, thread, &process->threads)
        if (thread->wait && thread->wait->cause == PP_CAUSE_JOIN)
            return true;
    return false;
}

/* A process that has not reached its exit may yet join a lone thread, or be joining a batch. */
static bool may_yet_join(const struct process *process, const struct starter *starter) {
    return process->state != PROCESS_EXITED &&
           (starter->place.value == 1 || waits_in_join(process));
}

static void add_starter(struct map *starters, struct starter wanted) {
    int64_t count = wanted.place.value;
    wanted.place.value = 0;
    ((struct starter *)MAP_INTERN(starters, &wanted, place))->place.value += count;
}

static int most_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct starter *)a)->place.value,
                        ((const struct starter *)b)->place.value);
}

static struct finding *unjoined_finding(const struct starter *starter) {
    int64_t count = starter->place.value;
    struct finding *finding = new_finding(FINDING_UNJOINED_THREAD, starter->process, count);
    finding->title_has_count = true;
    finding->title = text_format("%s started in %s ended, and %s neither joined nor detached",
                                 format_plural(count, "thread"), starter->place.function->name,
                                 count == 1 ? "was" : "were");
    finding->advice = "Each keeps its stack until pthread_join or pthread_detach is called for it.";
    add_step(finding, "started", starter->place);
    return finding;
}

void detect_unjoined_threads(const struct model *model, struct list *findings) {
    struct map starters = {0};
    LIST_EACH (const struct process, process, &model->processes) {
        struct map own = {0};
        LIST_EACH (const struct unjoined_threads, unjoined, &process->unjoined) {
            struct place place = place_of(unjoined->path);
            place.value = unjoined->count;
            add_starter(&own, (struct starter){place_outline(&place), place, process});
        }
        LIST_EACH (const struct starter, starter, &own.entries)
            if (!may_yet_join(process, starter))
                add_starter(&starters, *starter);
    }
    list_sort(&starters.entries, most_first);
    LIST_EACH (const struct starter, starter, &starters.entries)
        list_add(findings, unjoined_finding(starter));
}
