/* What the runtime prints at exit. */
#ifndef PROFPLUG_RUNTIME_SUMMARY_H
#define PROFPLUG_RUNTIME_SUMMARY_H

/* The counters' totals, the number of problems, and the command that shows more. */
void pp_print_summary(void);

/* A line for the words whose :fn= chose nothing, if there are any. */
void pp_print_unmatched_words(void);

/* Has `profplug report` write to standard error. */
void pp_print_report(void);

#endif
