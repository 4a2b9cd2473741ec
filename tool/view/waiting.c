/* What each kind of thread was waiting for. */
#include "view/report.h"

#include "analysis/naming.h"
#include "base/text.h"
#include "view/time_table.h"

enum { LEAST_SHARE = 50 /* a fiftieth */, LEAST_SHARE_BEHIND = 10 };

const char *causes_text(const int64_t by_cause[PP_CAUSES]) {
    int64_t total_ns = total_wall_ns(by_cause);
    struct list texts = {0};
    for (uint32_t listed = 0; texts.count < 4;) {
        size_t largest = PP_CAUSES;
        for (size_t cause = 0; cause < PP_CAUSES; cause++)
            if (!(listed >> cause & 1) && by_cause[cause] > total_ns / 100 &&
                (largest == PP_CAUSES || by_cause[cause] > by_cause[largest]))
                largest = cause;
        if (largest == PP_CAUSES)
            break;
        listed |= 1U << largest;
        list_add(&texts, text_format("%s %s", cause_name(largest),
                                     format_share(by_cause[largest], total_ns)));
    }
    return text_join(&texts, ", ");
}

/* Time behind another waiter for the same thing is left out, since every waiter in a queue has
   some. */
static void add_times_behind(struct time_table *table, struct line_time *wait) {
    struct list behind = line_times_ranked(&wait->behind);
    size_t shown = 0;
    LIST_EACH (const struct line_time, time, &behind) {
        bool is_own_turn = time->cause == wait->cause && time->detail == wait->detail;
        if (is_own_turn || time->ns < wait->ns / LEAST_SHARE_BEHIND || shown++ >= 2)
            continue;
        struct table_row *row = TABLE_ADD(&table->table, "", format_duration(time->ns),
                                          text_format("  behind %s", line_time_cause(time)));
        row->style = STYLE_SUSPECT;
        time_table_place(table, row, time, shown == 1 ? 4 : 1);
    }
}

static const char *group_title(const struct thread_group *group) {
    const char *start = start_text(group->start, group->origin);
    return group->thread_count > 1
               ? text_format("%s × %s", start, format_count(group->thread_count))
               : start;
}

static void show_group(const struct report *report, const struct thread_group *group) {
    int64_t total_ns = total_wall_ns(group->wall_ns);
    struct list times = times_of_group(group);
    struct time_table table = {.table = {{">", ">", "", ""}, .indent = 4}};
    screen_say(STYLE_NAME, 2, "%s  %s: %s", group_title(group), format_duration(total_ns),
               causes_text(group->wall_ns));
    LIST_EACH (struct line_time, time, &times) {
        if (time_at == report_rows(report, 4) ||
            (!report->all && time->ns < total_ns / LEAST_SHARE))
            break;
        struct table_row *row = TABLE_ADD(&table.table, format_share(time->ns, total_ns),
                                          format_duration(time->ns), line_time_cause(time));
        time_table_place(&table, row, time, 1);
        add_times_behind(&table, time);
    }
    time_table_print(&table, report->all);
}

static void add_idle_group(struct table *table, const struct thread_group *group) {
    struct list times = times_of_group(group);
    const struct line_time *wait = times.count ? times.items[0] : NULL;
    if (wait)
        TABLE_ADD(table, group_title(group), line_time_cause(wait), place_text(&wait->place))
            ->style = STYLE_FAINT;
}

void show_waiting(const struct report *report) {
    const struct counter *wall = model_counter(report->model, COUNTER_WALL_TIME);
    if (!wall->is_recorded)
        return;
    struct list groups = ranked_thread_groups(report->model);
    struct table idle = {{"", "", ""}, .indent = 4};
    size_t busy_count = 0, idle_count = 0, shown = report_rows(report, 4);
    int64_t idle_threads = 0;
    screen_heading("Elapsed time", "%s in all threads, by where they started",
                   format_duration(wall->total.value));
    LIST_EACH (const struct thread_group, group, &groups) {
        if (!group->is_idle && busy_count++ < shown)
            show_group(report, group);
        if (group->is_idle && idle_count++ < shown)
            add_idle_group(&idle, group);
        idle_threads += group->is_idle ? group->thread_count : 0;
    }
    screen_more(shown, busy_count, "group");
    if (idle_count)
        screen_say(STYLE_FAINT, 2, "%s idle, with work for less than 1%% of the time",
                   format_plural(idle_threads, "thread"));
    table_print(&idle);
    screen_more(shown, idle_count, "idle group");
}
