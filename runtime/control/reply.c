#include "control/reply.h"

enum { NAME_COLUMNS = 22 };

void pp_start_row(struct pp_text *reply, const char *name) {
    pp_append_all(reply, reply->length ? "\n" : "", name, " ");
    for (size_t column = pp_length(name); column < NAME_COLUMNS; column++)
        pp_append(reply, " ");
}

void pp_add_row(struct pp_text *reply, const char *name, uint64_t value) {
    pp_start_row(reply, name);
    pp_append_number(reply, value);
}

void pp_append_decimal(struct pp_text *text, uint64_t thousandths) {
    pp_append_number(text, thousandths / 1000);
    pp_append(text, thousandths % 1000 ? "." : "");
    for (uint64_t rest = thousandths % 1000; rest; rest = rest * 10 % 1000)
        pp_append_number(text, rest / 100);
}
