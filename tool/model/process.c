#include "model/process.h"

#include "base/text.h"

#include <sys/param.h>

struct amount process_total(const struct process *process, size_t counter_id) {
    return charged_amount(process->totals, counter_id);
}

const char *process_state_name(enum process_state state) {
    static const char *const names[] = {[PROCESS_RUNNING] = "running",
                                        [PROCESS_EXITED] = "exited",
                                        [PROCESS_KILLED] = "killed",
                                        [PROCESS_REPLACED] = "replaced",
                                        [PROCESS_SNAPSHOT] = "snapshot"};
    return names[state];
}

bool process_has_recording(const struct process *process) {
    return *process->file;
}

bool process_is_paused(const struct process *process) {
    uint32_t count_nothing = PP_WORD_CONTROL | PP_WORD_USER | PP_WORD_THROTTLE;
    return (process->words & PP_WORD_CONTROL) && !(process->counting & ~count_nothing);
}

int64_t claim_age_ns(const struct thread *thread, const struct lock_claim *claim) {
    return claim->since_ns < 0 ? -1 : MAX(0, thread->process->duration_ns - claim->since_ns);
}

bool thread_awaits_lock(const struct thread *thread) {
    return thread->awaited && thread->awaited->mode != PP_CONDITION;
}

const struct frame *std_thread_origin(const struct thread *thread) {
    return thread->is_std_thread && thread->creator ? path_in_user_code(thread->creator)->frame
                                                    : NULL;
}

int64_t wait_age_ns(const struct thread *thread) {
    int64_t since_ns = thread->wait->since_ns;
    return since_ns < 0 ? -1 : MAX(0, thread->process->duration_ns - since_ns);
}

const char *cause_name(enum pp_cause cause) {
    static const char *const names[] = {
#define PP_CAUSE(name, text) text,
#include <profplug/causes.def>
    };
    return names[cause < PP_CAUSES ? cause : PP_CAUSE_OTHER];
}

const char *cause_text(enum pp_cause cause, const char *detail) {
    return *detail ? text_format("%s: %s", cause_name(cause), detail) : cause_name(cause);
}

int64_t last_seen_age_ns(const struct thread *thread) {
    return MAX(0, thread->process->duration_ns - thread->last_seen_ns);
}

const char *descriptor_kind_name(enum pp_descriptor_kind kind) {
    static const char *const names[] = {
#define PP_DESCRIPTOR_KIND(name, text, link) text,
#include <profplug/descriptor_kinds.def>
    };
    return names[kind < PP_DESCRIPTOR_KINDS ? kind : PP_KIND_OTHER];
}

int64_t descriptor_age_ns(const struct descriptor *descriptor) {
    return MAX(0, descriptor->process->duration_ns - descriptor->opened_ns);
}
