/* `profplug slowest` for the calls that `slow` kept. */
#ifndef VIEW_SLOW_CALLS_H
#define VIEW_SLOW_CALLS_H

#include "view/report.h"

/* `subjects` is a list of struct slow_subject. */
void show_slow_calls(const struct report *report, const struct list *subjects);
void show_slow_calls_json(const struct report *report, const char *pattern,
                          const struct list *subjects);

/* The full report's section, with one line for each subject. */
void show_slow_summary(const struct report *report);

#endif
