#include "command/values.h"

#include "base/message.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

int64_t option_value(const char *option, const char *text, enum unit unit) {
    const char *example = unit == UNIT_NANOSECONDS ? "a time such as 250us, 10ms or 2s"
                          : unit == UNIT_BYTES     ? "a size such as 4096 or 64MiB"
                                                   : "a number that is not negative";
    int64_t value;
    if (!parse_value(text, unit, &value))
        fail("%s takes %s, not '%s'", option, example, text);
    return value;
}

pid_t option_pid(const char *text) {
    long pid = text[strspn(text, "0123456789")] ? 0 : strtol(text, NULL, 10);
    if (pid <= 0 || pid > INT32_MAX)
        fail("'%s' is not a process id; name a running process, or read a recording with `profplug "
             "report`",
             text);
    return (pid_t)pid;
}

unsigned option_choice(const char *option, const char *text, const char *const *choices) {
    struct list passed = {0};
    for (; *choices; choices++) {
        if (strcmp(*choices, text) == 0)
            return (unsigned)passed.count;
        list_add(&passed, *choices);
    }
    fail("%s takes one of %s, not '%s'", option, text_join(&passed, ", "), text);
}
