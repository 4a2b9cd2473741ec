#include "process/fork.h"

#include "base/clock.h"
#include "base/text.h"
#include "code/wrappers.h"
#include "descriptors/calls.h"
#include "locks/held.h"
#include "process/start.h"
#include "service/calls.h"
#include "service/thread.h"

#include <linux/sched.h>

struct inherited_lock {
    void *address;
    enum pp_lock_family family;
    enum pp_lock_mode mode;
    uint32_t levels;
    char text[96];
};

/* The child sees the parent's later writes to the recording, so what it keeps is copied first. */
struct legacy {
    size_t size;
    uint32_t depth, lock_count;
    struct inherited_lock *locks;
    struct pp_frame frames[];
};

static __thread struct legacy *legacy;
static __thread unsigned forks_under_way;
static __thread int tid_before_fork;

int pp_tid_before_fork(void) {
    return tid_before_fork;
}

static void copy_held_lock(struct inherited_lock *copy, const struct pp_held *entry) {
    const struct pp_lock *lock = pp_at(entry->lock);
    const struct pp_lock_class *lock_class = pp_at(lock->name.lock_class);
    copy->address = (void *)lock->name.address;
    copy->family = pp_family_of(lock->kind);
    copy->mode = entry->mode;
    copy->levels = entry->levels;
    struct pp_text text = pp_text_in(copy->text, sizeof copy->text);
    pp_append(&text,
              lock_class->name ? ((const struct pp_string *)pp_at(lock_class->name))->text : "");
}

static struct legacy *copy_thread_state(void) {
    const struct pp_held_locks *held = pp_local.held;
    uint32_t depth = pp_depth();
    size_t size = sizeof(struct legacy) + depth * sizeof(struct pp_frame) +
                  held->count * sizeof(struct inherited_lock);
    struct legacy *copy = pp_map_pages(size);
    if (!copy)
        return NULL;
    *copy = (struct legacy){size, depth, 0, (struct inherited_lock *)(copy->frames + depth)};
    pp_copy(copy->frames, pp_frames(), depth * sizeof *copy->frames);
    for (uint32_t i = 0; i < held->count; i++)
        if (!pp_is_void(&held->entries[i]))
            copy_held_lock(&copy->locks[copy->lock_count++], &held->entries[i]);
    return copy;
}

static void hold_again(const struct inherited_lock *copy) {
    struct pp_call_site naming = {.lock_name = copy->text[0] ? pp_intern(copy->text) : 0};
    struct pp_place place = {pp_current_node(), &naming};
    if (pp_syscall(SYS_msync, (uintptr_t)copy->address & ~(pp_page_size - 1), 1, 0) < 0)
        return; /* it was unmapped while held, or is not inherited */
    struct pp_lock *lock = pp_lock_at(copy->address, copy->family, place);
    struct pp_lock_use *use = lock ? pp_use_at(place.node, lock, copy->mode) : NULL;
    for (uint32_t level = 0; use && level < copy->levels && !(lock->flags & PP_LOCK_PROCESS_SHARED);
         level++)
        pp_note_acquired(lock, use, copy->mode, pp_now(), false);
}

/* Fork handlers that were registered before these run inside them. The thread is suspended, so
   they are not recorded, and above all do not write to the parent's recording from the child. */
static void before_fork(void) {
    if (!forks_under_way++ && pp.tracked && pp_local.seat)
        legacy = copy_thread_state();
    pp_suspend_thread();
}

static void drop_legacy(void) {
    if (legacy)
        pp_unmap_pages(legacy, legacy->size);
    legacy = NULL;
}

static void in_parent(void) {
    pp_resume_thread();
    if (!--forks_under_way)
        drop_legacy();
}

static void in_child(bool libc_is_usable) {
    /* With another suspension outstanding, this is a child of a child that shares its memory. */
    if (--forks_under_way || pp_local.suspensions > 1 || !pp.tracked) {
        pp_resume_thread();
        return;
    }
    uint64_t mask = pp_block_signals();
    tid_before_fork = pp_local.tid;
    pp_forget_recording();
    pp_unseat_thread();
    if (pp_begin_recording() && pp_thread_records() && legacy) {
        pp_replace_frames(legacy->frames, legacy->depth, false);
        for (uint32_t i = 0; i < legacy->lock_count; i++)
            hold_again(&legacy->locks[i]);
    }
    drop_legacy();
    pp_restore_signals(mask);
    pp_call_service(libc_is_usable);
}

static void in_child_of_libc(void) {
    in_child(true);
}

void pp_watch_forks(void) {
    pthread_atfork(before_fork, in_parent, in_child_of_libc);
}

static long after_bare_fork(long child) {
    if (child == 0)
        in_child(false);
    else
        in_parent();
    return child;
}

PP_WRAPPER int __wrap__Fork(void) {
    before_fork();
    return (int)after_bare_fork((int)pp_real[PP_CALL__Fork](0));
}

struct clone_start {
    int (*function)(void *);
    void *argument;
};

static int start_clone(void *data) {
    struct clone_start start = *(struct clone_start *)data;
    in_child(false);
    if (pp_local.seat)
        pp_replace_frames(NULL, 0, false); /* it is on a stack of its own */
    int status = start.function(start.argument);
    pp_park_service(); /* libc ends only this thread */
    return status;
}

PP_WRAPPER int __wrap_clone(int (*function)(void *), void *stack, int flags, void *argument,
                            void *parent_tid, void *tls, void *child_tid) {
    pp_real_function *real = pp_real[PP_CALL_clone];
    bool is_fork = function && !(flags & (CLONE_VM | CLONE_SETTLS));
    struct clone_start start = {function, argument};
    before_fork();
    long result = real((long)(is_fork ? start_clone : function), stack, flags,
                       is_fork ? &start : argument, parent_tid, tls, child_tid);
    in_parent();
    return (int)result;
}

static bool is_bare_fork(long number, long first, long second) {
#ifdef SYS_fork
    if (number == SYS_fork)
        return true;
#endif
    if (number == SYS_clone)
        return !(first & CLONE_VM) && !second;
    const struct clone_args *arguments = (const struct clone_args *)first;
    return number == SYS_clone3 && arguments && second >= CLONE_ARGS_SIZE_VER0 &&
           !(arguments->flags & CLONE_VM) && !arguments->stack;
}

PP_WRAPPER long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
    pp_real_function *real = pp_real[PP_CALL_syscall];
    struct pp_call call = {NULL, {a, b, c, d, e, f}, PP_CALLER};
    long result = 0;
    if (number != SYS_futex && pp_try_descriptor_syscall(number, &call, &result))
        return result;
    if (!is_bare_fork(number, a, b))
        return pp_syscall_beside_service(real, number, call.arguments);
    before_fork();
    return after_bare_fork(real(number, a, b, c, d, e, f));
}

/* The two halves of __wrap_vfork, which is in assembly. A child may call vfork in its turn. */
static __thread uintptr_t vfork_callers[4];
static __thread unsigned vforks_under_way;

pp_real_function *pp_before_vfork(uintptr_t caller) {
    pp_suspend_thread();
    vfork_callers[vforks_under_way++ % 4] = caller;
    return pp_real[PP_CALL_vfork];
}

uintptr_t pp_after_vfork(int child) {
    uintptr_t caller = vfork_callers[(vforks_under_way - 1) % 4];
    if (child != 0) {
        vforks_under_way--;
        pp_resume_thread();
    }
    return caller;
}
