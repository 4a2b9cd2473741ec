/* Closes, and which of them are mistakes. */
#ifndef PROFPLUG_RUNTIME_CLOSING_H
#define PROFPLUG_RUNTIME_CLOSING_H

#include "descriptors/table.h"

struct pp_close {
    int fd;
    const struct pp_node *closer;
    struct pp_descriptor *descriptor;
    /* Its record before this close. */
    enum pp_descriptor_state state;
    pp_ref opened, closed;
};

/* Before the real call, after which the number may be another thread's. */
struct pp_close pp_begin_close(int fd, const struct pp_node *closer);
void pp_end_close(const struct pp_close *close, bool was_not_open);

void pp_close_range(unsigned first, unsigned last, const struct pp_node *closer);

#endif
