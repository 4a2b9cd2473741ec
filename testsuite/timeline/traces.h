/* What the timeline's tests share. Each reads the recordings in ./rec. */
#ifndef TESTSUITE_TRACES_H
#define TESTSUITE_TRACES_H

#include "support/support.h"

/* Builds programs/timeline/SOURCE as ./app. */
void build_app(const char *source);
void build_and_record(const char *source, const char *words, const char *arguments);

/* `profplug events --json ARGUMENTS` as {"events": [...]}, without the runtime's own delays. */
yajl_val events_of(const char *arguments);
yajl_val summary_of(const char *arguments);

/* `profplug export --format chrome ARGUMENTS`, which must nest and pair up. */
yajl_val checked_chrome(const char *arguments);

#endif
