/* Detects threads that have ended, and whose stacks libc still keeps for a join that never came. */
#include "analysis/findings.h"

#include "base/text.h"

struct creator {
    uint64_t signature;
    struct place place; /* its value is how many */
    const struct process *process;
};

static bool waits_in_join(const struct process *process) {
    LIST_EACH (const struct thread, thread, &process->threads)
        if (thread->wait && thread->wait->cause == PP_CAUSE_JOIN)
            return true;
    return false;
}

/* A process that has not exited may still join a single thread, or may be in the middle of joining
   a batch. */
static bool may_yet_join(const struct process *process, const struct creator *creator) {
    return process->state != PROCESS_EXITED &&
           (creator->place.value == 1 || waits_in_join(process));
}

static void add_creator(struct map *creators, struct creator wanted) {
    int64_t count = wanted.place.value;
    wanted.place.value = 0;
    ((struct creator *)MAP_INTERN(creators, &wanted, place))->place.value += count;
}

static int most_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct creator *)a)->place.value,
                        ((const struct creator *)b)->place.value);
}

static struct finding *unjoined_finding(const struct creator *creator) {
    int64_t count = creator->place.value;
    struct finding *finding = new_finding(FINDING_UNJOINED_THREAD, creator->process, count);
    finding->title_has_count = true;
    finding->title = text_format("%s started in %s ended, and %s neither joined nor detached",
                                 format_plural(count, "thread"), creator->place.function->name,
                                 count == 1 ? "was" : "were");
    finding->advice = "Each keeps its stack until pthread_join or pthread_detach is called for it.";
    add_step(finding, "started", creator->place);
    return finding;
}

void detect_unjoined_threads(const struct model *model, struct list *findings) {
    struct map creators = {0};
    LIST_EACH (const struct process, process, &model->processes) {
        struct map own = {0};
        LIST_EACH (const struct unjoined_threads, unjoined, &process->unjoined) {
            struct place place = place_of(unjoined->path);
            place.value = unjoined->count;
            add_creator(&own, (struct creator){place_signature(&place), place, process});
        }
        LIST_EACH (const struct creator, creator, &own.entries)
            if (!may_yet_join(process, creator))
                add_creator(&creators, *creator);
    }
    list_sort(&creators.entries, most_first);
    LIST_EACH (const struct creator, creator, &creators.entries)
        list_add(findings, unjoined_finding(creator));
}
