#ifndef TESTSUITE_PEAK_MEMORY_H
#define TESTSUITE_PEAK_MEMORY_H

#include "program.h"

/* The most that this program has had resident. getrusage's figure outlasts exec, so it would be
   the test's own. This opens one descriptor. */
KEEP static long peak_kilobytes(void) {
    char status[8192] = "";
    FILE *file = fopen("/proc/self/status", "r");
    CHECK(file && fread(status, 1, sizeof status - 1, file) > 0 && fclose(file) == 0);
    return strtol(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10);
}

#endif
