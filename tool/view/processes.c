/* Threads, processes, hosts and ranks, side by side. */
#include "view/report.h"

#include "analysis/naming.h"
#include "base/text.h"
#include "view/table.h"

#include <sys/param.h>

static int busiest_first(const void *left, const void *right) {
    const struct thread *a = left, *b = right;
    if (a->cpu_ns != b->cpu_ns)
        return LARGER_FIRST(a->cpu_ns, b->cpu_ns);
    return a->calls != b->calls ? LARGER_FIRST(a->calls, b->calls)
                                : LARGER_FIRST(a->wait_ns, b->wait_ns);
}

static const char *if_recorded(const struct model *model, enum counter_id id, const char *text) {
    return model_counter(model, id)->is_recorded ? text : "-";
}

static void add_thread(struct table *table, const struct model *model,
                       const struct thread *thread) {
    const char *start = thread->start ? start_text(thread->start, std_thread_origin(thread)) : "";
    if (thread->thread_count > 1)
        start = text_format("%s  (%s threads in turn)", start, format_count(thread->thread_count));
    TABLE_ADD(table, text_format("%d", thread->tid),
              if_recorded(model, COUNTER_CALL_COUNT, format_count(thread->calls)),
              if_recorded(model, COUNTER_CALL_TIME, format_duration(MAX(0, thread->time_ns))),
              if_recorded(model, COUNTER_PERF_TICKS, format_duration(thread->cpu_ns)),
              if_recorded(model, COUNTER_LOCK_WAIT, format_duration(thread->wait_ns)), thread->name,
              start);
    if (*causes_text(thread->wall_ns))
        table_note(table, causes_text(thread->wall_ns))->style = STYLE_FAINT;
}

void show_threads(const struct report *report) {
    struct list threads = {0};
    LIST_EACH (const struct process, process, &report->model->processes)
        list_add_all(&threads, process->threads);
    list_sort(&threads, busiest_first);
    struct table table = {{">TID", ">CALLS", ">TIME", ">CPU", ">LOCK WAIT", "NAME", "STARTED IN"},
                          .indent = 2};
    size_t shown = report_rows(report, 40);
    LIST_EACH (const struct thread, thread, &threads)
        if (thread_at < shown)
            add_thread(&table, report->model, thread);
    screen_heading("Threads", "--thread TID narrows any view to one");
    table_print(&table);
    screen_more(shown, threads.count, "thread");
}

static void print_outliers(const struct report *report, const struct fleet *fleet) {
    struct table table = {{"", "COUNTER", ">VALUE", "MEDIAN"}, .indent = 2};
    size_t shown = report_rows(report, 5);
    LIST_EACH (const struct outlier, outlier, &fleet->outliers)
        if (outlier_at < shown)
            TABLE_ADD(&table, outlier->member->name, outlier->counter->name,
                      counter_text(report->model, outlier->counter, outlier->value),
                      counter_text(report->model, outlier->counter, outlier->median));
    if (fleet->outliers.count)
        screen_heading("Outliers", "at least twice or half the median (--process PID shows one)");
    table_print(&table);
    screen_more(shown, fleet->outliers.count, "outlier");
}

void show_outliers(const struct report *report) {
    struct fleet fleet = fleet_of(report->model, report->grouping);
    print_outliers(report, &fleet);
}

/* As many of the recorded counters as the screen has room for. */
static struct list fleet_counters(const struct model *model) {
    static const enum counter_id preferred[] = {
        COUNTER_FD_LIVE,  COUNTER_LOCK_WAIT,  COUNTER_PERF_TICKS,
        COUNTER_MEM_LIVE, COUNTER_CALL_TIME,  COUNTER_CALL_COUNT,
        COUNTER_FD_USED,  COUNTER_LOCK_COUNT, COUNTER_MEM_TOTAL};
    struct list counters = {0};
    for (size_t i = 0; i < sizeof preferred / sizeof *preferred && counters.count < 5; i++)
        if (model_counter(model, preferred[i])->is_recorded)
            list_add(&counters, model_counter(model, preferred[i]));
    return counters;
}

static void add_member(struct table *table, const struct report *report,
                       const struct list *counters, const struct fleet_member *member) {
    struct table_row row = {.style = member->has_outlier ? STYLE_SUSPECT : STYLE_PLAIN};
    LIST_EACH (const struct counter, counter, counters)
        row.cells[counter_at] =
            text_format("%s%s", member->is_outlier[counter->id] ? "* " : "",
                        counter_text(report->model, counter, member->totals[counter->id].value));
    const struct process *first = member->processes.items[0];
    row.cells[counters->count] =
        text_format("%s, %s", member->name,
                    report->grouping == BY_PROCESS
                        ? process_state_name(first->state)
                        : format_plural((int64_t)member->processes.count, "process"));
    table_add(table, &row);
}

void show_fleet(const struct report *report) {
    static const char *const nouns[] = {
        [BY_PROCESS] = "process", [BY_HOST] = "host", [BY_RANK] = "rank"};
    const char *noun = nouns[report->grouping];
    struct fleet fleet = fleet_of(report->model, report->grouping);
    struct list counters = fleet_counters(report->model);
    struct table table = {.indent = 2};
    LIST_EACH (const struct counter, counter, &counters)
        table.titles[counter_at] = text_format(">%s", counter->name);
    table.titles[counters.count] = "";
    size_t shown = report_rows(report, 40);
    LIST_EACH (const struct fleet_member, member, &fleet.members)
        if (member_at < shown)
            add_member(&table, report, &counters, member);
    print_outliers(report, &fleet);
    screen_title(text_format("By %s", noun));
    table_print(&table);
    screen_more(shown, fleet.members.count, noun);
}
