/* The order of the report, and the sections that frame it. */
#include "view/report.h"

#include "analysis/gaps.h"
#include "analysis/naming.h"
#include "base/text.h"
#include "view/slow_calls.h"
#include "view/table.h"

#include <sys/param.h>

size_t report_rows(const struct report *report, size_t usual) {
    if (report->rows)
        return report->rows;
    return report->all ? SIZE_MAX : usual;
}

const char *counter_text(const struct model *model, const struct counter *counter, int64_t value) {
    const char *text = format_value(model_shown_value(model, counter, value), shown_unit(counter));
    return counter->is_estimate && value ? text_format("~%s", text) : text;
}

const char *estimate_note(bool is_estimate) {
    return is_estimate ? " (estimated from samples)" : "";
}

const char *summed_peaks_note(bool is_sum) {
    return is_sum ? " (each process's own peak, added up; they need not have come at once)" : "";
}

const char *peak_text(const struct model *model, const struct counter *counter) {
    int64_t highest = 0;
    LIST_EACH (const struct process, process, &model->processes)
        highest = MAX(highest, process_total(process, counter->id).peak);
    return text_format("at most %s at once%s", counter_text(model, counter, highest),
                       model->processes.count > 1 ? " in one process" : "");
}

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

static const char *many_processes_text(const struct model *model) {
    int64_t in_state[PROCESS_SNAPSHOT + 1] = {0};
    const char *program = ((const struct process *)model->processes.items[0])->program;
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

void show_finding(const struct report *report, const struct finding *finding) {
    const char *title = finding_text(finding);
    if (report->model->processes.count > 1)
        title = text_format("%s (%spid %d)", title, finding->count > 1 ? "first in " : "",
                            finding->process->pid);
    screen_say(finding->is_warning ? STYLE_SUSPECT : STYLE_BAD, 2, "%s [%s]", title,
               finding_kind_name(finding->kind));

    struct table table = {{"", ""}, .indent = 4};
    size_t shown = MIN(finding->steps.count, report->all ? SIZE_MAX : 8);
    LIST_EACH (const struct finding_step, step, &finding->steps)
        if (step_at < shown)
            TABLE_ADD(&table, step->label);
    bool has_long_label = false;
    LIST_EACH (const struct table_row, row, &table.rows)
        has_long_label |= text_width(row->cells[0]) >= TABLE_WIDEST_CELL - 1;
    size_t room = report->all      ? SIZE_MAX
                  : has_long_label ? screen_columns() - 2 * table.indent
                                   : table_room(&table);
    LIST_EACH (struct table_row, row, &table.rows) {
        const struct finding_step *step = finding->steps.items[row_at];
        row->cells[1] = text_for_terminal(place_text_with_callers(&step->place, room));
        if (has_long_label) {
            screen_say(STYLE_PLAIN, table.indent, "%s", step->label);
            screen_say(STYLE_PLAIN, 2 * table.indent, "%s", row->cells[1]);
        }
    }
    if (!has_long_label)
        table_print(&table);
    screen_more(shown, finding->steps.count, "step");
    if (finding->advice)
        screen_say(STYLE_FAINT, table.indent, "%s", finding->advice);
}

static void show_findings(const struct report *report, const char *heading, const char *noun,
                          struct list findings) {
    if (!findings.count)
        return;
    screen_heading(heading, "%s", format_count((int64_t)findings.count));
    size_t shown = report_rows(report, 5);
    LIST_EACH (const struct finding, finding, &findings)
        if (finding_at < shown)
            show_finding(report, finding);
    screen_more(shown, findings.count, noun);
}

/* An executable of which some frame was recorded, and none has a line; or NULL. */
static const struct module *program_without_lines(const struct model *model) {
    const struct module *program = NULL;
    LIST_EACH (const struct frame, frame, &model->frames.entries) {
        if (!frame->module || !frame->module->is_program || frame->module->fault)
            continue;
        if (frame->line)
            return NULL;
        program = frame->module;
    }
    return program;
}

void show_gaps(const struct model *model) {
    struct list gaps = find_gaps(model);
    const struct module *stripped = program_without_lines(model);
    if (gaps.count || stripped)
        screen_title("What these figures lack");
    LIST_EACH (const struct gap, gap, &gaps)
        screen_say(gap->hides_faults ? STYLE_SUSPECT : STYLE_PLAIN, 2, "%s", gap->text);
    if (stripped)
        screen_say(STYLE_PLAIN, 2,
                   "%s has no debug information, so its code has no lines; install that, set "
                   "DEBUGINFOD_URLS, or build with -g",
                   stripped->path);
}

void warn_if_incomplete(const struct model *model) {
    struct list gaps = find_gaps(model);
    LIST_EACH (const struct gap, gap, &gaps)
        if (gap->hides_faults) {
            screen_say(STYLE_SUSPECT, 0, "Incomplete: %s", gap->text);
            return;
        }
}

void show_overview(const struct report *report) {
    show_title(report->model);
    warn_if_incomplete(report->model);
    show_findings(report, "Problems", "problem", without_duplicates(find_problems(report->model)));
    show_findings(report, "Warnings", "warning", find_warnings(report->model));
    show_slow_summary(report);
    show_waiting(report);
    show_descriptor_groups(report);
    show_resources(report);
    show_contention(report);
    show_outliers(report);
    show_lock_tables(report);
    show_profiles(report);
    if (report->all) {
        show_each_descriptor(report);
        show_threads(report);
    }
    show_gaps(report->model);
}
