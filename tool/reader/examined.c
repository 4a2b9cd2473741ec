#include "reader/examined.h"

#include "reader/tasks.h"
#include "symbols/outside.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>

struct blocked_call examined_call(const struct examined *thread) {
    if (!thread->core)
        return read_blocked_call(thread->pid, thread->tid);
    const struct core_thread *dumped = core_thread_of(thread->core, thread->tid);
    struct blocked_call call = {dumped->is_asleep, true, dumped->call_number, .times = ""};
    memcpy(call.arguments, dumped->arguments, sizeof call.arguments);
    return call;
}

/* Threads are stopped for a dump one by one. So a later one may have ended an earlier one's wait,
   and has then changed the futex. */
bool examined_has_stayed(const struct examined *thread, const struct blocked_call *call) {
    if (!thread->core)
        return has_stayed_blocked(thread->pid, thread->tid, call);
    int command = (int)call->arguments[1] & FUTEX_CMD_MASK;
    uint32_t word;
    return call->number != SYS_futex || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) ||
           (core_read(thread->core, call->arguments[0], &word, sizeof word) &&
            word == (uint32_t)call->arguments[2]);
}

bool examined_read(const struct examined *thread, uint64_t address, void *bytes, size_t size) {
    return thread->core ? core_read(thread->core, address, bytes, size)
                        : read_memory_of(thread->tid, address, bytes, size);
}

struct mapped_range examined_mapping(const struct examined *thread, uint64_t address) {
    if (!thread->core)
        return mapping_at(thread->tid, address);
    LIST_EACH (const struct core_module, module, &thread->core->modules)
        if (address >= module->start && address < module->end)
            return (struct mapped_range){.path = module->identity.path, .is_shared = true};
    return (struct mapped_range){.path = "", .is_shared = true};
}

const char *examined_variable(const struct examined *thread, uint64_t address) {
    return thread->core ? core_variable_at(thread->core, address)
                        : outside_variable_at(thread->pid, thread->tid, address);
}

bool examined_unwind(const struct examined *thread, const struct blocked_call *call,
                     struct list *frames) {
    if (thread->core)
        return unwind_core_thread(thread->core, thread->tid, frames) && frames->count;
    struct stopping_point point = {call->sp, call->pc, call->number >= 0};
    return call->is_known && unwind_blocked_thread(thread->pid, thread->tid, point, frames) &&
           frames->count && has_stayed_blocked(thread->pid, thread->tid, call);
}

/* A debugger outside a container writes its own numbering into the core, but locks have the
   container's. libc keeps a thread's own id near its thread pointer. */
static bool core_has_own_ids(const struct examined *thread) {
    pid_t words[256];
    uint64_t start = core_thread_of(thread->core, thread->tid)->thread_pointer;
    return core_read(thread->core, start, words, sizeof words) &&
           memmem(words, sizeof words, &thread->tid, sizeof thread->tid);
}

bool examined_lacks_thread(const struct examined *thread, pid_t own_id) {
    if (thread->core)
        return !core_thread_of(thread->core, own_id) && core_has_own_ids(thread);
    struct map present = task_index_threads(thread->pid);
    return !task_find_thread(&present, own_id);
}
