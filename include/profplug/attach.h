/* How `profplug attach` starts a runtime that it has loaded into a running process. */
#ifndef PROFPLUG_ATTACH_H
#define PROFPLUG_ATTACH_H

#include <stdint.h>

/* void profplug_attach(const char *words), which acts as PROFPLUG would have at the start. */
#define PP_ATTACH_NAME "profplug_attach"
#define PP_ATTACH_RESULT_NAME "profplug_attach_result"

/* The runtime's variable of that name. The command reads it from the process's memory. */
struct pp_attach_result {
    uint32_t calls_finished;
    char messages[508]; /* what the runtime would have said on stderr */
};

#endif
