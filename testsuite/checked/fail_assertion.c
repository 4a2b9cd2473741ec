#include "base/message.h"
#include "base/text.h"

void pp_fail_assertion(const char *file, unsigned line, const char *condition) {
    char buffer[16];
    struct pp_text number = pp_text_in(buffer, sizeof buffer);
    pp_append_number(&number, line);
    pp_say(file, ":", buffer, ": assertion failed: ", condition);
    __builtin_trap();
}
