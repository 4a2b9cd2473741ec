#include "reader/target_thread.h"

#include "reader/tasks.h"
#include "symbols/outside.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct blocked_call target_blocked_call(const struct target_thread *thread) {
    if (!thread->core)
        return read_blocked_call(thread->pid, thread->tid);
    const struct core_thread *dumped = core_thread_of(thread->core, thread->tid);
    struct blocked_call call = {dumped->is_asleep, true, dumped->call_number, .times = ""};
    memcpy(call.arguments, dumped->arguments, sizeof call.arguments);
    return call;
}

/* A dump stops threads one by one, so one that was stopped later may have woken this one. If it
   did, the futex no longer has the awaited value. */
bool target_has_stayed_blocked(const struct target_thread *thread,
                               const struct blocked_call *call) {
    if (!thread->core)
        return has_stayed_blocked(thread->pid, thread->tid, call);
    int command = (int)call->arguments[1] & FUTEX_CMD_MASK;
    uint32_t word;
    return call->number != SYS_futex || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) ||
           (core_read(thread->core, call->arguments[0], &word, sizeof word) &&
            word == (uint32_t)call->arguments[2]);
}

bool target_read(const struct target_thread *thread, uint64_t address, void *bytes, size_t size) {
    return thread->core ? core_read(thread->core, address, bytes, size)
                        : read_memory_of(thread->tid, address, bytes, size);
}

struct mapped_range target_mapping(const struct target_thread *thread, uint64_t address) {
    if (!thread->core)
        return mapping_at(thread->tid, address);
    LIST_EACH (const struct core_module, module, &thread->core->modules)
        if (address >= module->start && address < module->end)
            return (struct mapped_range){.path = module->identity.path, .is_shared = true};
    return (struct mapped_range){.path = "", .is_shared = true};
}

const char *target_variable(const struct target_thread *thread, uint64_t address) {
    return thread->core ? core_variable_at(thread->core, address)
                        : outside_variable_at(thread->pid, thread->tid, address);
}

static bool unwind_if_it_stays(const struct target_thread *thread, const struct blocked_call *call,
                               struct list *frames) {
    struct stopping_point point = {call->sp, call->pc, call->number >= 0};
    frames->count = 0;
    return unwind_blocked_thread(thread->pid, thread->tid, point, frames) && frames->count &&
           has_stayed_blocked(thread->pid, thread->tid, call);
}

/* Reading tables and names takes long enough for an event loop's timer to wake its thread. Later
   tries are quick, and count if the thread is back in the same call. */
bool target_unwind(const struct target_thread *thread, const struct blocked_call *call,
                   struct list *frames) {
    enum { MOST_TRIES = 12, TIME_TO_BLOCK_US = 500 };
    if (thread->core)
        return unwind_core_thread(thread->core, thread->tid, frames) && frames->count;
    struct blocked_call now = *call;
    for (int tries = 0; call->is_known && tries < MOST_TRIES; tries++) {
        if (now.is_known && now.sp == call->sp && now.pc == call->pc &&
            unwind_if_it_stays(thread, &now, frames))
            return true;
        if (!now.is_known)
            usleep(TIME_TO_BLOCK_US);
        now = read_blocked_call(thread->pid, thread->tid);
    }
    return false;
}

/* Whether the core's thread ids are those that the process itself saw. A debugger outside a
   container writes the host's ids, whereas locks hold the container's. libc keeps a thread's own id
   near its thread pointer, so the id is looked for there. */
static bool core_has_own_ids(const struct target_thread *thread) {
    pid_t words[256];
    uint64_t start = core_thread_of(thread->core, thread->tid)->thread_pointer;
    return core_read(thread->core, start, words, sizeof words) &&
           memmem(words, sizeof words, &thread->tid, sizeof thread->tid);
}

bool target_lacks_thread(const struct target_thread *thread, pid_t own_id) {
    if (thread->core)
        return !core_thread_of(thread->core, own_id) && core_has_own_ids(thread);
    struct map present = task_index_threads(thread->pid);
    return !task_find_thread(&present, own_id);
}
