/* Problems and warnings, each with its steps. */
#include "view/report.h"

#include "analysis/naming.h"
#include "base/text.h"
#include "view/table.h"

#include <sys/param.h>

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

void show_findings(const struct report *report, const char *heading, const char *noun,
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
