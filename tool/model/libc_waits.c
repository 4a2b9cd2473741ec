#include "model/libc_waits.h"

#include "base/text.h"

#include <inttypes.h>
#include <linux/futex.h>
#include <pthread.h>

enum object { MUTEX, RWLOCK, CONDITION, SEMAPHORE, THREAD, UNKNOWN };

static const struct {
    const char *functions[2], *noun;
    enum wait_kind kind;
    enum pp_cause cause;
} objects[] = {
    [MUTEX] = {{"*pthread_mutex_*lock*", "*mtx_*lock"}, "mutex", WAIT_LOCK, PP_CAUSE_LOCK},
    [RWLOCK] = {{"*pthread_rwlock_*lock*"}, "rwlock", WAIT_LOCK, PP_CAUSE_LOCK},
    [CONDITION] = {{"*pthread_cond_*wait*", "*cnd_*wait"},
                   "condition",
                   WAIT_CONDITION,
                   PP_CAUSE_CONDITION},
    [SEMAPHORE] = {{"*sem_*wait*"}, "semaphore", WAIT_SEMAPHORE, PP_CAUSE_SEMAPHORE},
    [THREAD] = {{"*pthread_*join*", "*thrd_join"}, "thread", WAIT_THREAD, PP_CAUSE_JOIN},
};

static enum object object_awaited_in(const struct path *path) {
    for (; path->frame && path->frame->module &&
           text_matches(path->frame->module->path, "*/libc.so*");
         path = path->parent)
        for (enum object object = 0; object < UNKNOWN; object++)
            for (size_t i = 0; i < 2 && objects[object].functions[i]; i++)
                if (text_matches(path->frame->function->name, objects[object].functions[i]))
                    return object;
    return UNKNOWN;
}

/* The address of the object that contains a futex. An rwlock and a condition each have two futexes
   side by side, of which the first is at a multiple of 8. */
static uint64_t start_of(enum object object, uint64_t futex) {
    if (object == RWLOCK)
        return (futex & ~7ULL) - offsetof(pthread_rwlock_t, __data.__wrphase_futex);
    if (object == CONDITION)
        return (futex & ~7ULL) - offsetof(pthread_cond_t, __data.__g_signals);
    return futex;
}

static int32_t holder_of(enum object object, const struct target_thread *thread, uint64_t address,
                         uint64_t awaited_value) {
    int32_t holder = object == THREAD ? (int32_t)awaited_value : 0;
    if (object == MUTEX)
        target_read(thread, address + offsetof(pthread_mutex_t, __data.__owner), &holder,
                    sizeof holder);
    if (object == RWLOCK)
        target_read(thread, address + offsetof(pthread_rwlock_t, __data.__cur_writer), &holder,
                    sizeof holder);
    return holder;
}

void recognise_libc_wait(struct wait *wait, const struct target_thread *thread,
                         const struct blocked_call *call) {
    enum object object = object_awaited_in(wait->path);
    /* A condition wait sleeps with FUTEX_WAIT_BITSET. A plain FUTEX_WAIT within it is for taking
       the mutex back. */
    if (object == CONDITION && (call->arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT)
        object = MUTEX;
    if (object == UNKNOWN)
        return;
    wait->kind = objects[object].kind;
    wait->cause = objects[object].cause;
    wait->is_shared &= object != THREAD;
    wait->address = start_of(object, wait->address);
    wait->holder_tid = holder_of(object, thread, wait->address, call->arguments[2]);
    const char *variable = object == THREAD ? "" : target_variable(thread, wait->address);
    const char *noun = objects[object].noun;
    if (object == THREAD)
        wait->name = text_format("the end of thread %d", wait->holder_tid);
    else if (!*variable)
        wait->name = text_format("the %s at %#" PRIx64, noun, wait->address);
    else
        wait->name = wait->kind == WAIT_LOCK ? variable : text_format("%s %s", noun, variable);
}
