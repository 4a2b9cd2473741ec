/* Cycles in the order of locks: which can hang, and which are only suspect. */
#ifndef ANALYSIS_LOCK_ORDERS_H
#define ANALYSIS_LOCK_ORDERS_H

#include "analysis/findings.h"

/* A list of struct finding, problems and warnings together. `hangs` is from find_hangs. */
struct list find_lock_orders(const struct model *model, const struct list *hangs);

#endif
