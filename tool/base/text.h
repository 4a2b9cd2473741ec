/* Building and escaping text. Results are in the shared pool. Names and paths in a recording can
   hold any bytes, so every output passes them through these functions, which write unsafe bytes as
   \xNN. LC_CTYPE must be a UTF-8 locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/list.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

__attribute__((format(printf, 1, 2))) char *text_format(const char *format, ...);
__attribute__((format(printf, 1, 0))) char *text_vformat(const char *format, va_list arguments);
char *text_copy(const char *bytes, size_t most);
char *text_join(const struct list *texts, const char *separator);
/* Whether the text equals the pattern, or matches it as a glob. Equality is tried because a name
   such as locks[4] does not match itself as a glob. */
bool text_matches(const char *text, const char *pattern);

/* Each returns `text` itself, taking no memory, if it needs no change. */
const char *text_as_utf8(const char *text);
/* Valid UTF-8 on one line, with no control characters. */
const char *text_for_terminal(const char *text);
/* The same, and without the ASCII characters in `reserved`. */
const char *text_without(const char *text, const char *reserved);
/* Safe for a terminal and at most `columns` wide, with its middle left out if need be. */
const char *text_fit(const char *text, size_t columns);
const char *text_for_shell(const char *text);

void text_write_for_terminal(FILE *out, const char *text);
/* Writes a piece of valid JSON, with \uNNNN for the characters that JSON allows in a string but a
   terminal would obey. */
void text_write_json(FILE *out, const char *json, size_t length);
/* How many columns of a terminal some valid UTF-8 takes. */
size_t text_width(const char *text);
/* The length in bytes of as much of valid text as fits in `columns`. */
size_t text_prefix(const char *text, size_t columns);
/* The text itself if it fits in `columns`, and otherwise its start and an ellipsis. */
const char *text_cut_to(const char *text, size_t columns);

#endif
