/* How every section of the report writes a counter's figures, and how many rows it shows. */
#include "view/report.h"

#include "base/text.h"

#include <sys/param.h>

size_t report_rows(const struct report *report, size_t default_rows) {
    if (report->rows)
        return report->rows;
    return report->all ? SIZE_MAX : default_rows;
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
