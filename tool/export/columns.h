/* Which counters an export writes. */
#ifndef EXPORT_COLUMNS_H
#define EXPORT_COLUMNS_H

#include "export/exporter.h"

/* Lists of struct counter, never empty. The second is just the one from --counter, if any. */
struct list recorded_counters(const struct model *model);
struct list requested_counters(const struct export_request *request);

/* The one from --counter, or else the one that says most. */
const struct counter *leading_counter(const struct export_request *request);

#endif
