#include "analysis/leaks.h"

#include "base/pool.h"
#include "base/text.h"

#include <sys/param.h>
#include <unistd.h>

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {[VERDICT_STARTUP] = "start-up",
                                        [VERDICT_IN_USE] = "in use",
                                        [VERDICT_LEFT_OPEN] = "left open",
                                        [VERDICT_NEVER_CLOSED] = "never closed",
                                        [VERDICT_RISING] = "rising"};
    return names[verdict];
}

const char *descriptor_kinds_text(uint32_t kinds) {
    struct list names = {0};
    for (enum pp_descriptor_kind kind = 0; kind < PP_DESCRIPTOR_KINDS; kind++)
        if (kinds & (1U << kind))
            list_add(&names, descriptor_kind_name(kind));
    return text_join(&names, ",");
}

bool has_telling_target(const struct descriptor *descriptor) {
    const char *target = descriptor->target;
    return *target && !text_matches(target, "socket:\\[*") && !text_matches(target, "pipe:\\[*") &&
           !text_matches(target, "anon_inode:*");
}

const char *socket_states_text(const struct list *descriptors) {
    struct tally {
        const char *state;
        int64_t count;
    };
    struct map tallies = {0};
    LIST_EACH (const struct descriptor, descriptor, descriptors) {
        struct tally wanted = {descriptor->socket_state, 0};
        if (wanted.state)
            ((struct tally *)MAP_INTERN(&tallies, &wanted, count))->count++;
    }
    struct list parts = {0};
    LIST_EACH (const struct tally, tally, &tallies.entries)
        list_add(&parts, text_format("%s in %s", format_count(tally->count), tally->state));
    return text_join(&parts, ", ");
}

/* One process's live descriptors of a group, oldest first. */
struct run {
    struct descriptor_group *group;
    const struct process *process;
    void *const *descriptors;
    size_t count;
    int64_t first_repeat_ns; /* the process's oldest descriptor from a line that opened several */
};

static int64_t opened_ns(const struct run *run, size_t index) {
    return ((const struct descriptor *)run->descriptors[index])->opened_ns;
}

static bool are_standard_streams(const struct run *run) {
    for (size_t i = 0; i < run->count; i++)
        if (((const struct descriptor *)run->descriptors[i])->number > STDERR_FILENO)
            return false;
    return true;
}

/* Start-up is the first tenth of the run, within reason. In a very short run it is all that came
   before the first line that went on to open more. */
static int64_t startup_end_ns(const struct run *run) {
    int64_t tenth_ns = MIN(run->process->duration_ns / 10, 60 * NS_PER_SECOND);
    return MAX(tenth_ns, MIN(run->first_repeat_ns, 100 * NS_PER_MS));
}

/* A loop that opens more than a few for each thread, or one in a run too short to have phases, does
   not pass as start-up. */
static bool is_from_startup(const struct run *run) {
    enum { MOST_PER_THREAD = 3 }; /* an event loop's epoll and pipe */
    if (run->group->closed || opened_ns(run, run->count - 1) > startup_end_ns(run))
        return false;
    size_t threads = run->process->threads.count;
    return run->count == 1 || (run->process->duration_ns >= NS_PER_SECOND &&
                               run->count <= (threads > 1 ? MOST_PER_THREAD * threads : 2));
}

/* A pool opens its descriptors together, and those of passing clients are all young. Leaked ones
   date from all over the run. */
static bool is_rising(const struct run *run) {
    if (run->count < 3)
        return false;
    int64_t first = opened_ns(run, 0), last = opened_ns(run, run->count - 1);
    int64_t middle = opened_ns(run, run->count / 2), span = last - first;
    int64_t start = run->process->counting_since_ns, length = run->process->duration_ns - start;
    bool may_be_passing =
        run->group->closed && run->process->state != PROCESS_EXITED && first - start > length / 2;
    return span >= length / 20 && middle - first >= span / 10 && last - middle >= span / 10 &&
           !may_be_passing;
}

static enum verdict judge_run(const struct run *run) {
    if (are_standard_streams(run) || is_from_startup(run))
        return VERDICT_STARTUP;
    if (is_rising(run))
        return VERDICT_RISING;
    bool has_exited = run->process->state == PROCESS_EXITED;
    if (!run->group->closed && (has_exited || run->count > 1))
        return VERDICT_NEVER_CLOSED;
    return has_exited ? VERDICT_LEFT_OPEN : VERDICT_IN_USE;
}

static int oldest_first(const void *a, const void *b) {
    return LARGER_FIRST(descriptor_age_ns(a), descriptor_age_ns(b));
}

static void split_into_runs(struct descriptor_group *group, struct list *runs) {
    const struct list *all = &group->descriptors;
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        const struct process *process = ((const struct descriptor *)all->items[first])->process;
        while (end < all->count && ((const struct descriptor *)all->items[end])->process == process)
            end++;
        struct list part = {.items = all->items + first, .count = end - first};
        list_sort(&part, oldest_first);
        struct run *run = NEW(struct run);
        *run = (struct run){group, process, part.items, .count = part.count};
        list_add(runs, run);
    }
}

static int64_t *first_repeat_of(struct map *repeats, const struct process *process) {
    struct repeat {
        const struct process *process;
        int64_t first_ns;
    } wanted = {process, INT64_MAX};
    return &((struct repeat *)MAP_INTERN(repeats, &wanted, first_ns))->first_ns;
}

static void judge(const struct list *groups) {
    struct list runs = {0};
    struct map repeats = {0};
    LIST_EACH (struct descriptor_group, group, groups)
        split_into_runs(group, &runs);
    LIST_EACH (const struct run, run, &runs) {
        int64_t *first_ns = first_repeat_of(&repeats, run->process);
        if (run->group->closed || run->count > 1)
            *first_ns = MIN(*first_ns, opened_ns(run, 0));
    }
    LIST_EACH (struct run, run, &runs) {
        run->first_repeat_ns = *first_repeat_of(&repeats, run->process);
        enum verdict verdict = judge_run(run);
        run->group->verdict = MAX(run->group->verdict, verdict);
    }
}

struct gathering {
    struct descriptor_group group;
    struct map closers;
};

static struct gathering *find_group(const struct map *groups, const struct path *opened) {
    struct place place = place_of(opened);
    return MAP_FIND(groups, &place, path);
}

static void add_live(struct map *groups, const struct descriptor *descriptor) {
    struct gathering wanted = {.group.place = place_of(descriptor->opened)};
    struct descriptor_group *group = MAP_INTERN(groups, &wanted, group.place.path);
    group->resource = descriptor->resource;
    list_add(&group->descriptors, descriptor);
    group->kinds |= 1U << descriptor->kind;
    group->oldest_age_ns = MAX(group->oldest_age_ns, descriptor_age_ns(descriptor));
}

static void add_history(const struct map *groups, const struct model *model,
                        const struct counter *used, const struct map *closings) {
    LIST_EACH (const struct path, path, &model->paths.entries) {
        int64_t opened = path_amount(path, used).value;
        struct gathering *gathering = opened ? find_group(groups, path) : NULL;
        if (gathering)
            gathering->group.opened += opened;
    }
    LIST_EACH (const struct closing, closing, &closings->entries) {
        struct gathering *gathering = find_group(groups, closing->opened);
        if (!gathering)
            continue;
        gathering->group.closed += closing->count;
        places_add(&gathering->closers, place_of(closing->closed), closing->count, 0);
    }
}

/* Whether a line closed its others says less than how many it left. */
static enum verdict rank_of(const struct descriptor_group *group) {
    return group->verdict == VERDICT_LEFT_OPEN ? VERDICT_NEVER_CLOSED : group->verdict;
}

static int most_suspect_first(const void *left, const void *right) {
    const struct descriptor_group *a = left, *b = right;
    if (rank_of(a) != rank_of(b))
        return LARGER_FIRST(rank_of(a), rank_of(b));
    if (a->descriptors.count != b->descriptors.count)
        return LARGER_FIRST(a->descriptors.count, b->descriptors.count);
    return LARGER_FIRST(a->oldest_age_ns, b->oldest_age_ns);
}

static struct list groups_of(const struct model *model, const struct list *descriptors,
                             const struct counter *used, const struct map *closings) {
    struct map groups = {0};
    LIST_EACH (const struct descriptor, descriptor, descriptors)
        if (descriptor->state == PP_FD_OPEN)
            add_live(&groups, descriptor);
    add_history(&groups, model, used, closings);
    LIST_EACH (struct gathering, gathering, &groups.entries) {
        struct descriptor_group *group = &gathering->group;
        int64_t live = (int64_t)group->descriptors.count;
        /* FD_USED may be off, and some may have been closed unseen. */
        group->opened = MAX(group->opened, live + group->closed);
        group->closed = group->opened - live;
        group->closers = places_ranked(&gathering->closers);
        const struct place *commonest = descriptor_stacks(&group->descriptors).items[0];
        group->place.path = commonest->path;
        group->place.stack = commonest->stack;
    }
    judge(&groups.entries);
    list_sort(&groups.entries, most_suspect_first);
    return groups.entries;
}

struct list descriptor_groups(const struct model *model) {
    return groups_of(model, &model->descriptors, model_counter(model, COUNTER_FD_USED),
                     &model->closings);
}

struct list resource_groups(const struct model *model, const struct resource *resource) {
    return groups_of(model, &resource->handles, resource->used, &resource->closings);
}

struct list all_leak_groups(const struct model *model) {
    struct list groups = descriptor_groups(model);
    LIST_EACH (const struct resource, resource, &model->resources.entries)
        list_add_all(&groups, resource_groups(model, resource));
    return groups;
}

struct list descriptor_stacks(const struct list *descriptors) {
    struct map stacks = {0};
    LIST_EACH (const struct descriptor, descriptor, descriptors) {
        struct place wanted = place_of(descriptor->stack);
        struct place *place = MAP_INTERN(&stacks, &wanted, value);
        place->path_value = ++place->value;
    }
    struct list ranked = places_ranked(&stacks);
    tell_places_apart(&ranked);
    return ranked;
}
