#include "process/fork.h"

#include "code/loader_lock.h"
#include "code/wrappers.h"
#include "control/subsystems.h"
#include "descriptors/calls.h"
#include "descriptors/exec_leaks.h"
#include "process/interrupted.h"
#include "process/start.h"
#include "process/stop.h"
#include "process/thread_starts.h"
#include "service/thread.h"

#include <linux/sched.h>

static __thread unsigned forks_under_way;
static __thread bool is_in_wrapped_fork, owes_service;

/* Fork handlers that were registered before these run inside them. The thread is suspended, so
   they are not recorded, and above all do not write to the parent's recording from the child. */
void pp_before_fork(void) {
    pp_announce_fork();
    if (!forks_under_way++ && pp.tracked && pp_local.seat) {
        pp_tell_subsystems(before_fork);
        pp_prepare_if_interrupted();
    }
    pp_suspend_thread();
}

static void end_fork(bool is_seated_child) {
    pp_tell_subsystems(after_fork, is_seated_child);
    pp_end_interrupted_fork();
}

static void in_parent(void) {
    pp_end_announced_fork();
    pp_resume_thread();
    if (!--forks_under_way)
        end_fork(false);
}

static void in_child(bool libc_is_usable) {
    pp_forget_announced_forks();
    /* With another suspension outstanding, this is a child of a child that shares its memory. */
    if (--forks_under_way || pp_local.suspensions > 1 || !pp.tracked) {
        pp_resume_thread();
        return;
    }
    if (pp_carry_on_unrecorded()) {
        end_fork(false);
        return;
    }
    pp_hold_signals();
    pp.is_forked_child = true;
    pp_forget_recording();
    pp_unseat_thread();
    end_fork(pp_begin_recording() && pp_thread_records());
    pp_release_signals();
    owes_service = is_in_wrapped_fork && libc_is_usable;
    if (!owes_service)
        pp_begin_service(libc_is_usable);
}

static void in_child_of_libc(void) {
    if (forks_under_way)
        in_child(true);
}

void pp_catch_up_with_fork(void) {
    if (forks_under_way == 1 && pp_local.suspensions == 1 && pp.tracked &&
        !pp_is_recorded_process())
        in_child(true);
}

/* pthread_atfork is linked in from libc_nonshared.a, which may lack the notes of CET and BTI. */
int register_fork_handlers(void (*before)(void), void (*parent)(void), void (*child)(void),
                           void *module) __asm__("__register_atfork");

void pp_watch_forks(void) {
    static bool is_watching; /* an `attach` that failed may be tried again */
    if (!is_watching)
        is_watching =
            register_fork_handlers(pp_before_fork, in_parent, in_child_of_libc, NULL) == 0;
}

/* Starting a thread calls the allocator, which stays locked until its own fork handler has run. */
static long fork_and_serve(const struct pp_call *call) {
    is_in_wrapped_fork = true;
    long result = pp_pass_on(call);
    is_in_wrapped_fork = false;
    if (owes_service) {
        owes_service = false;
        pp_begin_service(true);
    }
    return result;
}

static long fork_with_pty(const struct pp_call *call) {
    int child = (int)fork_and_serve(call);
    if (child != 0)
        pp_note_pty(call, child > 0 ? *(const int *)call->arguments[0] : -1);
    return child;
}

PP_DEFINE_WRAPPER(fork, fork_and_serve(&call))
PP_DEFINE_WRAPPER(daemon, fork_and_serve(&call))
PP_DEFINE_WRAPPER(forkpty, fork_with_pty(&call))

long pp_after_bare_fork(long child) {
    if (child == 0)
        in_child(false);
    else
        in_parent();
    return child;
}

PP_WRAPPER int __wrap__Fork(void) {
    pp_before_fork();
    return (int)pp_after_bare_fork((int)pp_real[PP_CALL__Fork](0));
}

struct clone_start {
    int (*function)(void *);
    void *argument;
};

static int start_clone(void *data) {
    struct clone_start start = *(struct clone_start *)data;
    pp_local.start = (struct pp_thread_start){
        (uintptr_t)start.function, .return_address = (uintptr_t)__builtin_return_address(0)};
    in_child(false);
    return start.function(start.argument);
}

/* A clone child that shares memory, and has no thread pointer of its own, would share its parent's
   seat while both run. Recording has to stop then. */
static void prepare_for_sharer(int flags) {
    pp_note_unseen_thread();
    if (!(flags & CLONE_SETTLS) && !pp_local.suspensions && pp_is_recorded_process())
        pp_stop_recording(PP_BLIND_SHARED_LOCALS, NULL);
}

PP_WRAPPER int __wrap_clone(int (*function)(void *), void *stack, int flags, void *argument,
                            void *parent_tid, void *tls, void *child_tid) {
    pp_real_function *real = pp_real[PP_CALL_clone];
    bool is_fork = function && !(flags & (CLONE_VM | CLONE_SETTLS));
    struct clone_start start = {function, argument};
    if ((flags & CLONE_VM) && !(flags & CLONE_VFORK) && pp.tracked)
        prepare_for_sharer(flags);
    pp_before_fork();
    long result = real((long)(is_fork ? start_clone : function), stack, flags,
                       is_fork ? &start : argument, parent_tid, tls, child_tid);
    in_parent();
    return (int)result;
}

/* The two halves of __wrap_vfork, which is in assembly. A child may call vfork in its turn. */
static __thread uintptr_t vfork_callers[4];
static __thread unsigned vforks_under_way;

pp_real_function *pp_before_vfork(uintptr_t caller) {
    pp_suspend_thread();
    pp_begin_vfork();
    vfork_callers[vforks_under_way++ % 4] = caller;
    return pp_real[PP_CALL_vfork];
}

uintptr_t pp_after_vfork(int child) {
    uintptr_t caller = vfork_callers[(vforks_under_way - 1) % 4];
    if (child != 0) {
        pp_resume_thread();
        if (!--vforks_under_way)
            pp_end_vfork(caller);
    }
    return caller;
}
