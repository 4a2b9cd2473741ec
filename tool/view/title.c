/* The first line of a report: which processes it covers, and what they recorded. */
#include "view/report.h"

#include "base/text.h"
#include "view/screen.h"

static const char *words_text(uint32_t words) {
    struct list texts = {0};
    words &= ~(uint32_t)PP_WORD_CONTROL;
    for (const char *text; (text = pp_take_word(&words));)
        list_add(&texts, text);
    return texts.count ? text_join(&texts, ",") : "no built-in counter";
}

const char *process_text(const struct process *process) {
    static const char *const states[] = {[PROCESS_RUNNING] = "running for",
                                         [PROCESS_EXITED] = "exited after",
                                         [PROCESS_KILLED] = "killed after at least",
                                         [PROCESS_REPLACED] = "replaced by exec after",
                                         [PROCESS_SNAPSHOT] = "snapshot after"};
    const char *state = process->is_from_core ? "a core file"
                                              : text_format("%s %s", states[process->state],
                                                            format_duration(process->duration_ns));
    return text_format("%s, pid %d: %s%s", process->program, process->pid, state,
                       *process->reason ? text_format(" (%s)", process->reason) : "");
}

/* A server outlasts the helpers that it starts. */
static const struct process *longest_running(const struct model *model) {
    const struct process *longest = model->processes.items[0];
    LIST_EACH (const struct process, process, &model->processes)
        longest = process->duration_ns > longest->duration_ns ? process : longest;
    return longest;
}

static const char *many_processes_text(const struct model *model) {
    int64_t in_state[PROCESS_SNAPSHOT + 1] = {0};
    const char *program = longest_running(model)->program;
    bool is_one_program = true;
    LIST_EACH (const struct process, process, &model->processes) {
        in_state[process->state]++;
        is_one_program &= process->program == program;
    }
    struct list states = {0};
    for (enum process_state state = 0; state <= PROCESS_SNAPSHOT; state++)
        if (in_state[state])
            list_add(&states, text_format("%s %s", format_count(in_state[state]),
                                          process_state_name(state)));
    return text_format("%s of %s%s: %s", format_plural((int64_t)model->processes.count, "process"),
                       program, is_one_program ? "" : " and others", text_join(&states, ", "));
}

const char *title_text(const struct model *model) {
    uint32_t words = 0;
    int64_t threads = 0;
    LIST_EACH (const struct process, process, &model->processes) {
        words |= process->words;
        LIST_EACH (const struct thread, thread, &process->threads)
            threads += thread->thread_count;
    }
    return text_format("%s; %s; recorded %s",
                       model->processes.count == 1 ? process_text(model->processes.items[0])
                                                   : many_processes_text(model),
                       format_plural(threads, "thread"), words_text(words));
}

void show_title(const struct model *model) {
    screen_say(STYLE_HEADING, 0, "%s", title_text(model));
}
