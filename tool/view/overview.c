/* The sections of the full report, in order. */
#include "view/report.h"

#include "view/slow_calls.h"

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
    show_caveats(report->model);
}
