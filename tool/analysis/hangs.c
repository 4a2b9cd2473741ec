/* Detects waits that will never end: deadlocks, orphaned locks, and processes that are stuck. */
#include "analysis/findings.h"

#include "analysis/deadlocks.h"
#include "analysis/naming.h"
#include "base/text.h"

static const struct path *path_of_wait(const struct thread *thread) {
    static const struct function function = {UNKNOWN_NAME, "", "", .name = UNKNOWN_NAME};
    static const struct frame frame = {&function, "", .flags = FRAME_MARK};
    static struct path root;
    static const struct path unknown = {&root, &frame, .depth = 1};
    return thread->wait->path ? thread->wait->path : &unknown;
}

static const char *waiter_text(const struct finding *finding, const struct thread *thread) {
    return thread->process == finding->process
               ? text_format("thread %d", thread->tid)
               : text_format("thread %d of process %d", thread->tid, thread->process->pid);
}

static struct finding_step *add_wait_step(struct finding *finding, const char *subject,
                                          const struct thread *thread) {
    return add_lock_step(finding, text_format("%s %s", subject, wait_text(thread)),
                         thread->awaited ? thread->awaited->name : thread->wait->name,
                         path_of_wait(thread));
}

/* Returns the words with which the label of the thread's wait should start. */
static const char *add_hold_step(struct finding *finding, const char *subject,
                                 const struct lock_claim *held) {
    add_lock_step(finding, text_format("%s holds %s", subject, lock_claim_text(held)), held->name,
                  held->path);
    return "  and";
}

/* ---- Deadlocks ---- */

static const char *deadlock_title(const struct list *cycle, struct list names) {
    const struct holding *first = cycle->items[0];
    size_t processes = 1;
    LIST_EACH (const struct holding, holding, cycle)
        processes += holding->thread->process != first->thread->process;
    if (cycle->count > 1)
        return text_format("deadlock of %zu threads%s: %s", cycle->count,
                           processes > 1 ? " in different processes" : "", cycle_text(names));
    return text_format("deadlock: a thread waits for %s, which it %s itself", first->name,
                       first->thread->wait->kind == WAIT_INITIALIZER ? "is running" : "holds");
}

static struct finding *deadlock_finding(const struct list *cycle) {
    const struct holding *last = cycle->items[cycle->count - 1];
    const struct thread *waiter = last->thread;
    struct finding *finding =
        new_finding(FINDING_DEADLOCK, ((struct holding *)cycle->items[0])->thread->process, 1);
    struct list names = {0};
    LIST_EACH (const struct holding, holding, cycle) {
        const struct thread *thread = holding->thread;
        const char *subject = waiter_text(finding, thread);
        bool is_in_queue = holding->claim && holding->claim == thread->awaited;
        if (!is_in_queue)
            list_add(&names, holding->name);
        if (holding->claim && !is_in_queue)
            subject = add_hold_step(finding, subject, holding->claim);
        else if (!holding->claim && waiter->wait->kind != WAIT_THREAD)
            subject =
                text_format("%s %s %s and", subject,
                            waiter->wait->kind == WAIT_LOCK ? "holds" : "runs", holding->name);
        finding->culprit = &add_wait_step(finding, subject, thread)->place;
        waiter = thread;
    }
    finding->title = deadlock_title(cycle, names);
    return finding;
}

/* ---- Orphaned locks ---- */

static struct finding *orphan_finding(const struct model *model, const struct thread *thread) {
    const struct process *process = thread->process;
    struct finding *finding = new_finding(FINDING_ORPHANED_LOCK, process, 1);
    const struct wait *wait = thread->wait;
    const char *name = thread->awaited ? thread->awaited->name : wait->name;
    bool has_ended_here = false;
    LIST_EACH (const struct thread, other, &process->threads)
        has_ended_here |= other->tid == wait->holder_tid;
    if (wait->holder_tid)
        finding->title = text_format(
            "%s will never be free: its holder, thread %d, %s", name, wait->holder_tid,
            has_ended_here                        ? "has ended"
            : wait->is_shared || !thread->awaited ? "is gone"
                                                  : "is not in this process, as after a fork");
    else
        finding->title = text_format("%s will never %s: a fork left its thread behind", name,
                                     wait->kind == WAIT_INITIALIZER ? "end" : "be free");
    add_wait_step(finding, waiter_text(finding, thread), thread);
    LIST_EACH (const struct problem, problem, &model->problems.entries) {
        const struct problem_step *step = problem->steps.items[0];
        if (problem->kind == PP_EXIT_LOCKED && step->lock_name == name)
            add_lock_step(finding, "taken and left", step->lock_name, step->path);
    }
    return finding;
}

/* ---- Stuck processes ---- */

static bool only_own_threads_can_end(const struct thread *thread) {
    const struct wait *wait = thread->wait;
    if (!wait || !waits_indefinitely(thread) || wait->is_shared)
        return false;
    bool handler_could = wait->kind == WAIT_SEMAPHORE || wait->kind == WAIT_FUTEX;
    return !(handler_could && thread->process->may_catch_signals);
}

/* Threads that wait for the same thing at the same path. Only the first is shown. */
struct similar_threads {
    const struct path *path;
    uint64_t address;
    const struct thread *holder; /* the thread, if it has something that another waits for */
    const struct thread *first;
    const struct lock_claim *held;
    int64_t count;
};

/* The most relevant thread is one that holds an awaited lock while it waits itself. The least
   relevant only waits to join another. */
static int relevance_of(const struct similar_threads *group) {
    enum wait_kind kind = group->first->wait->kind;
    return group->held ? 3 : kind == WAIT_THREAD ? 0 : kind == WAIT_LOCK ? 1 : 2;
}

static int most_relevant_first(const void *a, const void *b) {
    return LARGER_FIRST(relevance_of(a), relevance_of(b));
}

static struct list group_similar_threads(const struct process *process,
                                         const struct map *holdings) {
    struct map in_the_way = {0}, groups = {0};
    LIST_EACH (const struct thread, thread, &process->threads) {
        struct list awaited = holdings_awaited_by(holdings, thread);
        LIST_EACH (const struct holding, holding, &awaited)
            if (holding->claim)
                MAP_INTERN(&in_the_way, holding, claim);
    }
    LIST_EACH (const struct thread, thread, &process->threads) {
        if (thread->is_finished)
            continue;
        const struct holding *holding = map_find(&in_the_way, &thread, sizeof(void *));
        struct similar_threads wanted = {thread->wait->path, thread->wait->address,
                                         holding ? thread : NULL, thread,
                                         .held = holding ? holding->claim : NULL};
        ((struct similar_threads *)MAP_INTERN(&groups, &wanted, first))->count++;
    }
    list_sort(&groups.entries, most_relevant_first);
    return groups.entries;
}

static struct finding *stuck_finding(const struct process *process, const struct map *holdings) {
    int64_t count = 0;
    LIST_EACH (const struct thread, thread, &process->threads) {
        if (!thread->is_finished && !only_own_threads_can_end(thread))
            return NULL;
        count += !thread->is_finished;
    }
    if (!count)
        return NULL;
    struct finding *finding = new_finding(FINDING_STUCK, process, 1);
    finding->title = count == 1   ? "stuck: its only thread waits for what only another could do"
                     : count == 2 ? "stuck: both threads wait for what only the other could do"
                                  : text_format("stuck: all %s wait for what only another could do",
                                                format_plural(count, "thread"));
    struct list groups = group_similar_threads(process, holdings);
    LIST_EACH (const struct similar_threads, group, &groups) {
        const char *subject = waiter_text(finding, group->first);
        if (group->count > 1)
            subject = text_format("%s, like %s more,", subject, format_count(group->count - 1));
        if (group->held)
            subject = add_hold_step(finding, subject, group->held);
        const struct finding_step *step = add_wait_step(finding, subject, group->first);
        finding->culprit = group_at ? finding->culprit : &step->place;
    }
    return finding;
}

/* ---- All ---- */

struct hangs {
    struct list *findings;
    struct map by_signature; /* hangs at the same lines are reported once */
    struct map explained;    /* the processes with a deadlock or an orphaned lock */
};

static void add_hang(struct hangs *hangs, struct finding *finding) {
    uint64_t signature = finding->kind;
    /* The steps' hashes are added, so that it does not matter where a cycle starts. */
    LIST_EACH (const struct finding_step, step, &finding->steps)
        signature += ((uintptr_t)step->place.path + 3 * (uintptr_t)step->lock_name) *
                     ((uintptr_t)step->place.path | 1);
    struct reported {
        uint64_t signature;
        struct finding *finding;
    } wanted = {signature, finding}, *reported = MAP_INTERN(&hangs->by_signature, &wanted, finding);
    if (reported->finding == finding)
        list_add(hangs->findings, finding);
    else
        reported->finding->count++;
}

void detect_hangs(const struct model *model, struct list *findings) {
    struct hangs hangs = {.findings = findings};
    struct list cycles = find_deadlocks(model);
    struct map holdings = index_holdings(model);
    LIST_EACH (const struct list, cycle, &cycles) {
        add_hang(&hangs, deadlock_finding(cycle));
        LIST_EACH (const struct holding, holding, cycle)
            set_add(&hangs.explained, (uintptr_t)holding->thread->process);
    }
    LIST_EACH (const struct process, process, &model->processes) {
        LIST_EACH (const struct thread, thread, &process->threads) {
            if (thread->wait && thread->wait->holder_is_gone && waits_indefinitely(thread) &&
                !holdings_awaited_by(&holdings, thread).count) {
                add_hang(&hangs, orphan_finding(model, thread));
                set_add(&hangs.explained, (uintptr_t)process);
            }
        }
        struct finding *stuck =
            process->is_all_asleep && !set_has(&hangs.explained, (uintptr_t)process)
                ? stuck_finding(process, &holdings)
                : NULL;
        if (stuck)
            add_hang(&hangs, stuck);
    }
}
