/* Writing a command's answer. */
#ifndef PROFPLUG_RUNTIME_REPLY_H
#define PROFPLUG_RUNTIME_REPLY_H

#include "base/text.h"

/* Replaces the reply with the given texts, and evaluates to false. */
#define pp_refuse(reply, ...)                                                                      \
    (*(reply) = pp_text_in((reply)->buffer, (reply)->size), pp_append_all(reply, __VA_ARGS__),     \
     false)

/* Starts a line of a table with two columns. */
void pp_start_row(struct pp_text *reply, const char *name);
void pp_add_row(struct pp_text *reply, const char *name, uint64_t value);

/* THOUSANDTHS / 1000, with no needless zeros. */
void pp_append_decimal(struct pp_text *text, uint64_t thousandths);

#endif
