#include "base/message.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* This takes no memory from the pool, because the message may be "out of memory". */
static void say(const char *format, va_list arguments) {
    char line[8192];
    vsnprintf(line, sizeof line, format, arguments);
    fflush(stdout);
    fputs("profplug: ", stderr);
    text_write_for_terminal(stderr, line);
    fputc('\n', stderr);
}

void notice(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(STATUS_CANNOT);
}
