/* A table whose last column says where time went, with as many callers as there is room for. */
#ifndef VIEW_TIME_TABLE_H
#define VIEW_TIME_TABLE_H

#include "analysis/waiting.h"
#include "view/table.h"

struct time_table {
    struct table table;
    struct list places; /* those that are still to be put in their rows */
};

/* Arranges for the row's last cell to show the time's place, in at most `lines` lines. The cell is
   filled in when the table is printed and its width is known. */
void time_table_place(struct time_table *times, struct table_row *row, const struct line_time *time,
                      size_t lines);
void time_table_print(struct time_table *times, bool has_all_callers);

const char *line_time_cause(const struct line_time *time);
const char *line_time_place(const struct line_time *time, size_t columns);

#endif
