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

bool has_informative_target(const struct descriptor *descriptor) {
    const char *target = descriptor->target;
    return *target && !text_matches(target, "socket:\\[*") && !text_matches(target, "pipe:\\[*") &&
           !text_matches(target, "anon_inode:*");
}

const char *socket_states_text(const struct list *descriptors) {
    struct state_count {
        const char *state;
        int64_t count;
    };
    struct map counts = {0};
    LIST_EACH (const struct descriptor, descriptor, descriptors) {
        struct state_count wanted = {descriptor->socket_state, 0};
        if (wanted.state)
            ((struct state_count *)MAP_INTERN(&counts, &wanted, count))->count++;
    }
    struct list parts = {0};
    LIST_EACH (const struct state_count, state_count, &counts.entries)
        list_add(&parts,
                 text_format("%s in %s", format_count(state_count->count), state_count->state));
    return text_join(&parts, ", ");
}

/* One process's live descriptors of a group, oldest first. */
struct subgroup {
    struct descriptor_group *group;
    const struct process *process;
    void *const *descriptors;
    size_t count;
    int64_t first_repeat_ns; /* when a line that opens several first did, in this process */
};

static int64_t opened_ns(const struct subgroup *subgroup, size_t index) {
    return ((const struct descriptor *)subgroup->descriptors[index])->opened_ns;
}

static bool are_standard_streams(const struct subgroup *subgroup) {
    for (size_t i = 0; i < subgroup->count; i++)
        if (((const struct descriptor *)subgroup->descriptors[i])->number > STDERR_FILENO)
            return false;
    return true;
}

/* Start-up is the first tenth of the run, but at most a minute. In a very short run it lasts until
   the first descriptor from a line that opens several, but at most 100 ms. */
static int64_t startup_end_ns(const struct subgroup *subgroup) {
    int64_t tenth_ns = MIN(subgroup->process->duration_ns / 10, 60 * NS_PER_SECOND);
    return MAX(tenth_ns, MIN(subgroup->first_repeat_ns, 100 * NS_PER_MS));
}

/* One descriptor may come from start-up. Several do only if the run lasted a second or more, and
   there are no more than a few for each thread. */
static bool is_from_startup(const struct subgroup *subgroup) {
    enum { MOST_PER_THREAD = 3 }; /* an event loop's epoll and pipe */
    if (subgroup->group->closed ||
        opened_ns(subgroup, subgroup->count - 1) > startup_end_ns(subgroup))
        return false;
    size_t threads = subgroup->process->threads.count;
    return subgroup->count == 1 ||
           (subgroup->process->duration_ns >= NS_PER_SECOND &&
            subgroup->count <= (threads > 1 ? MOST_PER_THREAD * threads : 2));
}

/* Leaked descriptors were opened throughout the run. In contrast, a pool's were opened together,
   and those of short-lived clients are all recent. */
static bool is_rising(const struct subgroup *subgroup) {
    if (subgroup->count < 3)
        return false;
    int64_t first = opened_ns(subgroup, 0), last = opened_ns(subgroup, subgroup->count - 1);
    int64_t middle = opened_ns(subgroup, subgroup->count / 2), span = last - first;
    int64_t start = subgroup->process->counting_since_ns,
            length = subgroup->process->duration_ns - start;
    bool may_be_passing = subgroup->group->closed && subgroup->process->state != PROCESS_EXITED &&
                          first - start > length / 2;
    return span >= length / 20 && middle - first >= span / 10 && last - middle >= span / 10 &&
           !may_be_passing;
}

static enum verdict verdict_of(const struct subgroup *subgroup) {
    if (are_standard_streams(subgroup) || is_from_startup(subgroup))
        return VERDICT_STARTUP;
    if (is_rising(subgroup))
        return VERDICT_RISING;
    bool has_exited = subgroup->process->state == PROCESS_EXITED;
    if (!subgroup->group->closed && (has_exited || subgroup->count > 1))
        return VERDICT_NEVER_CLOSED;
    return has_exited ? VERDICT_LEFT_OPEN : VERDICT_IN_USE;
}

static int oldest_first(const void *a, const void *b) {
    return LARGER_FIRST(descriptor_age_ns(a), descriptor_age_ns(b));
}

static void split_by_process(struct descriptor_group *group, struct list *subgroups) {
    const struct list *all = &group->descriptors;
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        const struct process *process = ((const struct descriptor *)all->items[first])->process;
        while (end < all->count && ((const struct descriptor *)all->items[end])->process == process)
            end++;
        struct list part = {.items = all->items + first, .count = end - first};
        list_sort(&part, oldest_first);
        struct subgroup *subgroup = NEW(struct subgroup);
        *subgroup = (struct subgroup){group, process, part.items, .count = part.count};
        list_add(subgroups, subgroup);
    }
}

static int64_t *first_repeat_of(struct map *repeats, const struct process *process) {
    struct repeat {
        const struct process *process;
        int64_t first_ns;
    } wanted = {process, INT64_MAX};
    return &((struct repeat *)MAP_INTERN(repeats, &wanted, first_ns))->first_ns;
}

static void set_verdicts(const struct list *groups) {
    struct list subgroups = {0};
    struct map repeats = {0};
    LIST_EACH (struct descriptor_group, group, groups)
        split_by_process(group, &subgroups);
    LIST_EACH (const struct subgroup, subgroup, &subgroups) {
        int64_t *first_ns = first_repeat_of(&repeats, subgroup->process);
        if (subgroup->group->closed || subgroup->count > 1)
            *first_ns = MIN(*first_ns, opened_ns(subgroup, 0));
    }
    LIST_EACH (struct subgroup, subgroup, &subgroups) {
        subgroup->first_repeat_ns = *first_repeat_of(&repeats, subgroup->process);
        enum verdict verdict = verdict_of(subgroup);
        subgroup->group->verdict = MAX(subgroup->group->verdict, verdict);
    }
}

struct group_entry {
    struct descriptor_group group;
    struct map closers;
};

static struct group_entry *find_group(const struct map *groups, const struct path *opened) {
    struct place place = place_of(opened);
    return MAP_FIND(groups, &place, path);
}

static void add_live(struct map *groups, const struct descriptor *descriptor) {
    struct group_entry wanted = {.group.place = place_of(descriptor->opened)};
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
        struct group_entry *group_entry = opened ? find_group(groups, path) : NULL;
        if (group_entry)
            group_entry->group.opened += opened;
    }
    LIST_EACH (const struct closing, closing, &closings->entries) {
        struct group_entry *group_entry = find_group(groups, closing->opened);
        if (!group_entry)
            continue;
        group_entry->group.closed += closing->count;
        places_add(&group_entry->closers, place_of(closing->closed), closing->count, 0);
    }
}

/* "Left open" and "never closed" rank equally, so that the number of descriptors decides between
   them. */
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
    LIST_EACH (struct group_entry, group_entry, &groups.entries) {
        struct descriptor_group *group = &group_entry->group;
        int64_t live = (int64_t)group->descriptors.count;
        /* FD_USED may be off, and some may have been closed unseen. */
        group->opened = MAX(group->opened, live + group->closed);
        group->closed = group->opened - live;
        group->closers = places_ranked(&group_entry->closers);
        const struct place *commonest = descriptor_stacks(&group->descriptors).items[0];
        group->place.path = commonest->path;
        group->place.stack = commonest->stack;
    }
    set_verdicts(&groups.entries);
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
    find_distinguishing_callers(&ranked);
    return ranked;
}
