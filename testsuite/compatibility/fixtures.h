/* testsuite/fixtures/ holds what earlier releases wrote, from the sources in
   programs/compatibility/. Files are added with a new version, and neither they nor the lines of
   their sources change. */
#ifndef TESTSUITE_FIXTURES_H
#define TESTSUITE_FIXTURES_H

#include "support/support.h"

void unpack_fixture(const char *name, const char *destination);
void skip_unless_x86_64(void);
/* `profplug events --json RECORDING` as {"events": [...]}. */
yajl_val events_in(const char *recording);

#endif
