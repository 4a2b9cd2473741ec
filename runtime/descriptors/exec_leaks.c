#include "descriptors/exec_leaks.h"

#include "base/text.h"
#include "descriptors/table.h"
#include "descriptors/targets.h"
#include "paths/problems.h"

#include <fcntl.h>
#include <unistd.h>

/* A vfork child shares this with the parent's thread, which waits for it. */
static __thread struct {
    bool is_under_way, has_marked;
    char program[46];
} vforking;

void pp_note_passed_on(int fd) {
    struct pp_descriptor_note *note = pp_note_on(fd);
    if (note)
        *(vforking.is_under_way ? &note->is_passed_on_in_vfork : &note->is_passed_on) = true;
    vforking.has_marked |= vforking.is_under_way;
}

/* A descriptor that this process was started with has no origin. If that is a leak, it is the fault
   of whoever started the process. */
static bool would_leak(const struct pp_descriptor *descriptor) {
    const struct pp_descriptor_note *note = pp_note_on(descriptor->number);
    return descriptor->number > STDERR_FILENO && pp_is_open(descriptor) && note->origin &&
           !note->is_passed_on && !note->is_passed_on_in_vfork &&
           pp_syscall(SYS_fcntl, descriptor->number, F_GETFD) == 0;
}

static struct pp_problem *report_leak(struct pp_descriptor *descriptor, const char *program,
                                      const struct pp_node *starter) {
    const struct pp_trail *origin = pp_load(&pp_note_on(descriptor->number)->origin);
    if (!origin) /* another thread has just closed it */
        return NULL;
    struct pp_step steps[] = {{.node = pp_ref_to(pp_follow_trail(origin))},
                              {.node = pp_ref_to(starter)}};
    struct pp_problem *problem = pp_report_problem(PP_EXEC_LEAK, descriptor->number, steps, 2);
    if (problem && problem->count == 1) {
        if (descriptor->state == PP_FD_INHERITED)
            pp_ask_kernel_about(descriptor);
        problem->steps[0].text = pp_intern(pp_target_of(descriptor));
        problem->steps[1].text = program ? pp_intern(program) : 0;
    }
    return problem;
}

/* ---- Spawning ---- */

/* glibc's private struct __spawn_action, whose kinds have only ever been added to. */
struct file_action {
    enum { CLOSE, DUP2, OPEN, CHDIR, FCHDIR, CLOSEFROM, TCSETPGRP } kind;
    _Alignas(void *) int fd;
    int new_fd;
    char rest[16];
};

/* Whether the file actions close or replace FD. An action of an unknown kind is assumed to. */
static bool is_dealt_with(int fd, const posix_spawn_file_actions_t *actions) {
    for (int i = 0; actions && i < actions->__used; i++) {
        const struct file_action *action = (const struct file_action *)actions->__actions + i;
        if (((action->kind == CLOSE || action->kind == OPEN) && action->fd == fd) ||
            (action->kind == DUP2 && action->new_fd == fd) ||
            (action->kind == CLOSEFROM && action->fd <= fd) || action->kind > TCSETPGRP)
            return true;
    }
    return false;
}

void pp_report_spawn(const struct pp_spawn *spawn, const struct pp_caller *caller) {
    if (!(pp.counting & PP_WORD_FD))
        return;
    for (struct pp_descriptor *at = NULL; (at = pp_next_descriptor(at));)
        if (at->opened_at <= spawn->began && !is_dealt_with(at->number, spawn->actions) &&
            !(spawn->is_popen && pp_note_on(at->number)->is_from_popen) && would_leak(at))
            report_leak(at, spawn->program, pp_node_of(caller));
}

/* ---- exec ---- */

static void mark_leaks_for_parent(const char *program) {
    struct pp_text name = pp_text_in(vforking.program, sizeof vforking.program);
    pp_append(&name, program ? pp_base_name(program) : "");
    for (struct pp_descriptor *at = NULL; (at = pp_next_descriptor(at));)
        if (would_leak(at))
            vforking.has_marked = pp_note_on(at->number)->is_leaked_in_vfork = true;
}

static bool can_report(void) {
    return !pp_local.suspensions && pp_is_recorded_process() && pp_thread_records();
}

/* The path is the program's to get wrong, and exec then fails with EFAULT. */
static const char *if_readable(const char *text) {
    return pp_can_read(text, 1) ? text : NULL;
}

void pp_report_exec(const char *program, const struct pp_caller *caller) {
    if (!(pp.counting & PP_WORD_FD))
        return;
    if (vforking.is_under_way) {
        mark_leaks_for_parent(if_readable(program));
    } else if (can_report()) {
        for (struct pp_descriptor *at = NULL; (at = pp_next_descriptor(at));)
            pp_note_on(at->number)->exec_leak =
                would_leak(at) ? report_leak(at, if_readable(program), pp_node_of(caller)) : NULL;
    }
}

void pp_withdraw_exec(void) {
    if (!(pp.counting & PP_WORD_FD) || !(vforking.is_under_way || can_report()))
        return;
    for (struct pp_descriptor *at = NULL; (at = pp_next_descriptor(at));) {
        struct pp_descriptor_note *note = pp_note_on(at->number);
        if (vforking.is_under_way) {
            note->is_leaked_in_vfork = false;
            continue;
        }
        struct pp_problem *problem = __atomic_exchange_n(&note->exec_leak, NULL, __ATOMIC_RELAXED);
        if (problem)
            pp_shared_add(&problem->count, -1);
    }
}

void pp_begin_vfork(void) {
    vforking.is_under_way = true;
}

void pp_end_vfork(uintptr_t return_address) {
    bool has_marked = vforking.has_marked;
    vforking.is_under_way = vforking.has_marked = false;
    for (struct pp_descriptor *at = NULL; has_marked && (at = pp_next_descriptor(at));) {
        struct pp_descriptor_note *note = pp_note_on(at->number);
        if (note->is_leaked_in_vfork && can_report())
            report_leak(at, vforking.program, pp_node_of_past_call(return_address));
        note->is_leaked_in_vfork = note->is_passed_on_in_vfork = false;
    }
}
