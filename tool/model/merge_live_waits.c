/* Adds what /proc shows of a running process, or a core file of a dead one: the waits that no
   wrapper recorded, the holders of libc's internal locks, and the stacks of blocked threads. */
#include "model/merge.h"

#include "base/pool.h"
#include "base/text.h"
#include "model/libc_waits.h"
#include "reader/tasks.h"
#include "symbols/outside.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>

#define LOADERS_LOCK "the loader's lock"

struct live_thread {
    struct thread_entry *entry;
    struct target_thread task; /* in another pid namespace, its ids are not the recording's */
    struct blocked_call call;
    bool is_seen_from_outside; /* its wait is known only from `call` */
};

struct live_process {
    struct merge *merge;
    const struct core_file *core; /* if it is set, `pid` and `ids` are unused */
    pid_t pid;
    struct map ids;
    struct list threads; /* struct live_thread */
};

/* `key` is what a lock stores to identify its holder: a thread id or a thread pointer. */
static const struct thread *holder_known_by(const struct live_process *live, uint64_t key) {
    LIST_EACH (const struct live_thread, thread, &live->threads) {
        const struct recorded_thread *reading = &thread->entry->first_reading;
        if (key && (key == (uint32_t)reading->tid || key == (uint32_t)reading->tid_before_fork ||
                    key == reading->thread_pointer))
            return thread->entry->thread;
    }
    return NULL;
}

/* Takes a futex for a contended mutex or stdio lock if its memory looks like one: the value is 2,
   and the owner field names a thread of this process. */
static void recognise_lock(const struct live_process *live, const struct live_thread *thread,
                           struct wait *wait) {
    union {
        pthread_mutex_t mutex;
        struct {
            int word, count;
            uint64_t owner;
        } stream;
    } lock;
    if (!target_read(&thread->task, wait->address, &lock, sizeof lock) || lock.stream.word != 2)
        return;
    if (lock.stream.count > 0 && lock.stream.owner > UINT32_MAX &&
        (wait->holder = holder_known_by(live, lock.stream.owner)))
        wait->name = "a stdio stream's lock";
    else if (lock.mutex.__data.__nusers &&
             (wait->holder = holder_known_by(live, (uint32_t)lock.mutex.__data.__owner)))
        wait->name = text_matches(target_mapping(&thread->task, wait->address).path, "*/ld-linux*")
                         ? LOADERS_LOCK
                         : text_format("the mutex at %#lx", (unsigned long)wait->address);
    wait->kind = wait->holder ? WAIT_LOCK : wait->kind;
}

static void describe_futex(const struct live_process *live, const struct live_thread *thread,
                           struct wait *wait) {
    const uint64_t *arguments = thread->call.arguments;
    int command = (int)arguments[1] & FUTEX_CMD_MASK;
    if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET)
        return;
    wait->kind = WAIT_FUTEX;
    wait->address = arguments[0];
    wait->name = *wait->detail ? text_format("a %s", wait->detail) : "a futex";
    wait->is_timed = arguments[3];
    wait->is_shared = !(arguments[1] & FUTEX_PRIVATE_FLAG) &&
                      target_mapping(&thread->task, wait->address).is_shared;
    if ((int)arguments[2] == 2)
        recognise_lock(live, thread, wait);
}

static bool moves_bytes(long number) {
    return number == SYS_read || number == SYS_write || number == SYS_readv || number == SYS_writev;
}

static void describe_call(const struct live_process *live, struct live_thread *thread) {
    static const struct {
        long number;
        const char *name;
        enum pp_cause cause;
    } calls[] = {
#define PP_SYSTEM_WAIT(name, cause, has_descriptor) {SYS_##name, #name, PP_CAUSE_##cause},
#include <profplug/system_waits.def>
        {-1, "page fault", PP_CAUSE_IO}};
    struct wait *wait = thread->entry->thread->wait;
    if (!wait) {
        wait = thread->entry->thread->wait = NEW(struct wait);
        *wait = (struct wait){.cause = PP_CAUSE_OTHER, .detail = "", .since_ns = -1};
        for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
            if (calls[i].number == thread->call.number) {
                wait->cause = calls[i].cause;
                wait->detail = calls[i].cause == PP_CAUSE_FUTEX ? "" : calls[i].name;
            }
        }
    }
    thread->is_seen_from_outside = true;
    if (thread->call.number == SYS_futex)
        describe_futex(live, thread, wait);
}

/* Reads a mutex's present owner from the process's memory. That may be a thread of another process,
   or one that no longer exists. */
static void read_holder(const struct live_process *live, const struct live_thread *thread) {
    const struct lock_claim *awaited = thread->entry->thread->awaited;
    struct wait *wait = thread->entry->thread->wait;
    pthread_mutex_t mutex;
    bool is_mutex =
        awaited && (awaited->kind < PP_LOCK_RWLOCK || awaited->kind == PP_LOCK_CONDITION);
    if (!is_mutex || wait->kind != WAIT_LOCK ||
        !target_read(&thread->task, wait->address, &mutex, sizeof mutex))
        return;
    int32_t owner = wait->holder_tid = mutex.__data.__owner;
    bool is_robust = awaited->lock_class->flags & PP_LOCK_ROBUST;
    bool shares_our_numbering = task_own_id(live->pid) == live->pid;
    char state = wait->is_shared && shares_our_numbering ? task_state(owner) : '?';
    wait->holder = holder_known_by(live, (uint32_t)owner);
    /* A shared lock that a thread held as it forked stays the parent's. */
    if (wait->is_shared && wait->holder && wait->holder->tid != owner)
        wait->holder = NULL;
    wait->holder_is_gone =
        owner > 0 && !is_robust && !wait->holder &&
        (wait->is_shared ? !state || state == 'Z' : !task_find_thread(&live->ids, owner));
}

/* Whether every thread waits for something that only this process can provide. Pipes are checked
   last, since that means searching every process for their ends. */
static bool all_wait_within(const struct live_process *live) {
    LIST_EACH (const struct live_thread, thread, &live->threads) {
        const struct wait *wait = thread->entry->thread->wait;
        if (!wait || (wait->kind == WAIT_OUTSIDE &&
                      !(thread->is_seen_from_outside && moves_bytes(thread->call.number))))
            return false;
    }
    LIST_EACH (const struct live_thread, thread, &live->threads) {
        struct wait *wait = thread->entry->thread->wait;
        if (wait->kind != WAIT_OUTSIDE)
            continue;
        if (live->core ||
            !is_private_pipe(live->pid, thread->task.tid, (int)thread->call.arguments[0]))
            return false;
        bool writes = thread->call.number == SYS_write || thread->call.number == SYS_writev;
        /* A signal handler may write to a pipe, as it may post a semaphore. */
        wait->kind = writes ? WAIT_PIPE : WAIT_FUTEX;
        wait->name = writes ? "room in a pipe that only this process reads"
                            : "data in a pipe that only this process writes";
    }
    return true;
}

static void unwind(const struct live_process *live, const struct live_thread *live_thread) {
    struct thread *thread = live_thread->entry->thread;
    struct list frames = {0};
    if (thread->stack_source == STACK_OF_WAIT || thread->stack_source == STACK_UNWOUND ||
        live_thread->entry->first_reading.calls_are_whole ||
        !target_unwind(&live_thread->task, &live_thread->call, &frames))
        return;
    const struct outside_frame *outermost = frames.items[0];
    /* A stack that was only partly unwound says less than the probes' stack. */
    if (outermost->kind == OUTSIDE_GAP && thread->stack_source == STACK_OF_PROBES && thread->stack)
        return;
    thread->stack_source = STACK_UNWOUND;
    thread->stack = resolve_outside_stack(&live->merge->resolver, &frames);
    thread->frames_missing = 0;
    if (thread->wait)
        thread->wait->path = thread->stack;
}

/* When locks are not recorded, only the thread's stack shows what its futex belongs to. */
static void recognise_by_stack(const struct live_process *live, const struct live_thread *thread) {
    struct wait *wait = thread->entry->thread->wait;
    unwind(live, thread);
    if (!wait || !wait->path || (wait->name && strcmp(wait->name, LOADERS_LOCK) == 0))
        return;
    recognise_libc_wait(wait, &thread->task, &thread->call);
    if (!wait->holder_tid)
        return;
    wait->holder = holder_known_by(live, (uint32_t)wait->holder_tid);
    /* After a fork, the locks that the forking thread held still show its old id. */
    bool may_be_inherited = live->threads.count > 1 && wait->holder_tid < live->merge->process->pid;
    if (wait->kind != WAIT_LOCK || wait->holder || wait->is_shared || may_be_inherited)
        return;
    /* The holder may be newer than the list of threads. */
    wait->holder_is_gone = target_lacks_thread(&thread->task, wait->holder_tid);
}

static bool knows_every_thread(const struct live_process *live) {
    if (live->core)
        return live->core->threads.count == live->threads.count;
    size_t count = 0;
    struct list ids = task_ids_in(text_format("/proc/%d/task", live->pid));
    LIST_EACH (const pid_t, id, &ids)
        count += task_state(*id) != 'Z' && !task_is_runtime_thread(*id);
    return count == live->threads.count;
}

/* Spinlocks, read locks and initialisers do not name their holder. But if a forked child has never
   had a second thread, whoever holds one of those in its private memory stayed in the parent. A
   declared lock is left out, since it may stand for something that processes share. */
static bool awaits_thread_of_parent(const struct live_process *live,
                                    const struct live_thread *thread, bool has_stayed) {
    const struct lock_claim *awaited = thread->entry->thread->awaited;
    const struct wait *wait = thread->entry->thread->wait;
    if (!wait || wait->holder || wait->holder_tid ||
        !thread->entry->first_reading.tid_before_fork ||
        live->merge->recording->records[PP_THREAD].count != 1)
        return false;
    bool is_blocked = awaited ? awaited->kind == PP_LOCK_SPINLOCK ||
                                    (awaited->kind == PP_LOCK_RWLOCK && has_stayed)
                              : wait->kind == WAIT_INITIALIZER && has_stayed;
    return is_blocked && !wait->is_shared &&
           !target_mapping(&thread->task, wait->address).is_shared && knows_every_thread(live);
}

static void list_threads(struct live_process *live) {
    LIST_EACH (struct thread_entry, entry, &live->merge->threads.entries) {
        pid_t tid = entry->thread->tid;
        struct live_thread thread = {
            entry,
            .task = {live->core, live->pid, live->core ? tid : task_find_thread(&live->ids, tid)}};
        if (!thread.task.tid || entry->thread->is_finished)
            continue;
        thread.call = target_blocked_call(&thread.task);
        list_add(&live->threads, POOL_COPY(thread));
    }
}

/* Every thread's system call is read first, and then each is checked for having stayed blocked. So
   the threads that have stayed were all blocked at one moment. */
void merge_live_waits(struct merge *merge) {
    pid_t pid = merge->recording->live_pid;
    struct live_process live = {merge, merge->recording->core, .pid = pid};
    if (pid)
        live.ids = task_index_threads(pid);
    list_threads(&live);
    LIST_EACH (struct live_thread, thread, &live.threads) {
        const struct wait *wait = thread->entry->thread->wait;
        if (wait && wait->kind != WAIT_OUTSIDE)
            read_holder(&live, thread);
        else if (thread->call.is_known && thread->call.is_asleep)
            describe_call(&live, thread);
        if (thread->is_seen_from_outside && thread->call.number == SYS_futex &&
            !(merge->process->words & ANY_LOCK_WORD))
            recognise_by_stack(&live, thread);
    }
    bool waits_within = live.threads.count && all_wait_within(&live);
    bool is_all_asleep = waits_within && knows_every_thread(&live);
    LIST_EACH (const struct live_thread, thread, &live.threads) {
        struct thread *own = thread->entry->thread;
        bool has_stayed =
            thread->call.is_asleep && target_has_stayed_blocked(&thread->task, &thread->call);
        is_all_asleep &= has_stayed;
        if (thread->is_seen_from_outside)
            own->is_blocked = has_stayed && own->wait->kind != WAIT_OUTSIDE && !own->wait->is_timed;
        if (own->wait && !has_stayed) {
            own->wait->holder_is_gone = false;
            own->wait->holder = own->wait->kind == WAIT_LOCK ? NULL : own->wait->holder;
        }
        if (awaits_thread_of_parent(&live, thread, has_stayed))
            own->wait->holder_is_gone = true;
    }
    LIST_EACH (const struct live_thread, thread, &live.threads) {
        const struct wait *wait = thread->entry->thread->wait;
        bool may_be_in_hang =
            wait && !wait->path &&
            (is_all_asleep || wait->kind == WAIT_LOCK || wait->kind == WAIT_INITIALIZER);
        if (may_be_in_hang || merge->model->selection.unwinds_threads)
            unwind(&live, thread);
    }
    merge->process->is_all_asleep = is_all_asleep;
    merge->process->may_catch_signals = live.core || catches_signals(task_live_thread(pid));
}
