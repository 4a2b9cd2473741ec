/* `profplug stacks`. */
#ifndef VIEW_STACKS_H
#define VIEW_STACKS_H

#include "view/report.h"

/* How long a thread has held or awaited a lock: -1 if unknown; " (41 ms)" or nothing. */
int64_t claim_age_ns(const struct thread *thread, const struct lock_claim *claim);
const char *claim_age_text(const struct thread *thread, const struct lock_claim *claim);

void show_stacks(const struct report *report);
void show_stacks_json(const struct report *report);

#endif
