/* A table that fits the screen: its last column takes the room that is left, and wraps. */
#ifndef VIEW_TABLE_H
#define VIEW_TABLE_H

#include "view/screen.h"

enum { TABLE_MOST_COLUMNS = 12, TABLE_WIDEST_CELL = 44 };

struct table_row {
    const char *cells[TABLE_MOST_COLUMNS]; /* any text; NULL is blank */
    enum style style;
};

struct table {
    /* A title that starts with ">" is a column of numbers. With only empty titles there is no
       heading. The first NULL ends them. */
    const char *titles[TABLE_MOST_COLUMNS];
    size_t indent;
    struct list rows;
};

/* Adds a row with these cells from the left, and returns it. */
#define TABLE_ADD(table, ...) table_add(table, &(struct table_row){.cells = {__VA_ARGS__}})
struct table_row *table_add(struct table *table, const struct table_row *row);
/* Adds a row with text in the last column alone. */
struct table_row *table_note(struct table *table, const char *text);

/* The room in the last column, given the rows so far. */
size_t table_room(const struct table *table);
/* Prints nothing if there are no rows. */
void table_print(const struct table *table);

#endif
