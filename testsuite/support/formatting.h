#ifndef TESTSUITE_FORMATTING_H
#define TESTSUITE_FORMATTING_H

#include <stdarg.h>

char *formatted_list(const char *format, va_list arguments);

/* Declares `text` as the enclosing function's `format` with its variable arguments filled in. */
#define FORMAT_ARGUMENTS(format)                                                                   \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    char *text = formatted_list(format, arguments);                                                \
    va_end(arguments)

#endif
