#include "view/stacks.h"

#include "analysis/findings.h"
#include "view/json_parts.h"

static void write_claim(yajl_gen json, const struct thread *thread,
                        const struct lock_claim *claim) {
    struct place place = place_of_lock_use(claim->path);
    json_begin_object(json, NULL);
    json_string(json, "lock", claim->name);
    json_string(json, "mode", lock_mode_name(claim->mode));
    json_integer(json, "age_ns", claim_age_ns(thread, claim));
    write_place(json, &place);
    if (claim == thread->awaited && (claim->owner || claim->first_owner))
        json_integer(json, "holder", claim->owner ? claim->owner : claim->first_owner);
    json_end_object(json);
}

static void write_wait(yajl_gen json, const struct thread *thread) {
    const struct wait *wait = thread->wait;
    json_begin_object(json, "blocked");
    json_string(json, "cause", cause_name(wait->cause));
    json_string(json, "detail", wait->name ? wait->name : wait->detail);
    json_integer(json, "age_ns", wait_age_ns(thread));
    if (wait->holder || wait->holder_tid)
        json_integer(json, "holder", wait->holder ? wait->holder->tid : wait->holder_tid);
    json_end_object(json);
}

static void write_thread_state(yajl_gen json, const struct model *model,
                               const struct thread *thread) {
    static const char *const sources[] = {[STACK_UNKNOWN] = NULL,
                                          [STACK_OF_WAIT] = "wait",
                                          [STACK_UNWOUND] = "unwound",
                                          [STACK_OF_PROBES] = "probes",
                                          [STACK_LAST_SEEN] = "last_seen"};
    json_begin_object(json, NULL);
    json_integer(json, "pid", thread->process->pid);
    json_integer(json, "tid", thread->tid);
    json_string(json, "name", thread->name);
    write_stack(json, thread->stack ? thread->stack : model->root);
    json_string(json, "source", sources[thread->stack_source]);
    if (thread->stack_source == STACK_LAST_SEEN)
        json_integer(json, "seen_ago_ns", last_seen_age_ns(thread));
    json_begin_array(json, "holds");
    LIST_EACH (const struct lock_claim, held, &thread->held)
        write_claim(json, thread, held);
    json_end_array(json);
    json_begin_array(json, "waits");
    if (thread->awaited)
        write_claim(json, thread, thread->awaited);
    json_end_array(json);
    if (thread->wait)
        write_wait(json, thread);
    json_end_object(json);
}

void show_stacks_json(const struct report *report) {
    const struct model *model = report->model;
    struct list hangs = find_hangs(model), deadlocks = {0};
    LIST_EACH (const struct finding, hang, &hangs)
        if (hang->kind == FINDING_DEADLOCK)
            list_add(&deadlocks, hang);
    yajl_gen json = json_open(stdout, true);
    json_begin_object(json, NULL);
    json_begin_array(json, "threads");
    LIST_EACH (const struct process, process, &model->processes)
        LIST_EACH (const struct thread, thread, &process->threads)
            if (!thread->is_finished)
                write_thread_state(json, model, thread);
    json_end_array(json);
    JSON_OBJECTS(json, "deadlocks", &deadlocks, write_finding);
    JSON_OBJECTS(json, "hangs", &hangs, write_finding);
    json_end_object(json);
    json_close(json);
}
