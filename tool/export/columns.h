/* Which counters an export writes. */
#ifndef EXPORT_COLUMNS_H
#define EXPORT_COLUMNS_H

#include "export/exporter.h"

/* These return lists of struct counter, which are never empty. If --counter was given, the second
   has only that one. */
struct list recorded_counters(const struct model *model);
struct list requested_counters(const struct export_request *request);

/* The counter from --counter, or else default_counter. */
const struct counter *leading_counter(const struct export_request *request);

#endif
