#include "view/table.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"

#include <libsmartcols/libsmartcols.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { GAP = 2, LEAST_ROOM = 16 };

static size_t column_count(const struct table *table) {
    size_t count = 0;
    while (count < TABLE_MOST_COLUMNS && table->titles[count])
        count++;
    return count;
}

static const char *title_of(const struct table *table, size_t column) {
    return table->titles[column] + (table->titles[column][0] == '>');
}

struct table_row *table_add(struct table *table, const struct table_row *row) {
    struct table_row *copy = NEW(struct table_row);
    copy->style = row->style;
    for (size_t column = 0, count = column_count(table); column < count; column++) {
        const char *cell = row->cells[column] ? row->cells[column] : "";
        copy->cells[column] = text_fit(cell, column + 1 < count ? TABLE_WIDEST_CELL : SIZE_MAX);
    }
    list_add(&table->rows, copy);
    return copy;
}

struct table_row *table_note(struct table *table, const char *text) {
    struct table_row row = {0};
    row.cells[column_count(table) - 1] = text;
    return table_add(table, &row);
}

size_t table_room(const struct table *table) {
    size_t used = table->indent;
    for (size_t column = 0; column + 1 < column_count(table); column++) {
        size_t width = MAX(1, text_width(title_of(table, column)));
        LIST_EACH (const struct table_row, row, &table->rows)
            width = MAX(width, text_width(row->cells[column]));
        used += width + GAP;
    }
    return used + LEAST_ROOM < screen_columns() ? screen_columns() - used : LEAST_ROOM;
}

/* Adds the style of each line that it makes to `styles`. */
static void add_lines(struct libscols_table *layout, const struct table_row *row, size_t room,
                      struct list *styles) {
    size_t last = scols_table_get_ncols(layout) - 1;
    struct list pieces = wrap_text(row->cells[last], room, room - GAP);
    LIST_EACH (const char, piece, &pieces) {
        struct libscols_line *line = scols_table_new_line(layout, NULL);
        for (size_t column = 0; column < last && !piece_at; column++)
            scols_line_set_data(line, column, row->cells[column]);
        scols_line_set_data(line, last, piece_at ? text_format("%*s%s", GAP, "", piece) : piece);
        list_add(styles, &row->style);
    }
}

static struct libscols_table *new_layout(const struct table *table) {
    struct libscols_table *layout = scols_new_table();
    if (!layout)
        fail("out of memory");
    scols_table_set_termforce(layout, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(layout, "  ");
    scols_table_enable_noencoding(layout, true);
    scols_table_enable_noheadings(layout, true);
    for (size_t column = 0; column < column_count(table); column++)
        scols_table_new_column(layout, "", 0, table->titles[column][0] == '>' ? SCOLS_FL_RIGHT : 0);
    return layout;
}

void table_print(const struct table *table) {
    if (!table->rows.count)
        return;
    struct libscols_table *layout = new_layout(table);
    struct table_row heading = {.style = STYLE_FAINT};
    bool has_heading = false;
    for (size_t column = 0; column < column_count(table); column++) {
        heading.cells[column] = title_of(table, column);
        has_heading |= *heading.cells[column];
    }
    size_t room = table_room(table);
    struct list styles = {0};
    if (has_heading)
        add_lines(layout, &heading, room, &styles);
    LIST_EACH (const struct table_row, row, &table->rows)
        add_lines(layout, row, room, &styles);

    char *text = NULL;
    if (scols_print_table_to_string(layout, &text) != 0)
        fail("out of memory");
    char *rest = text;
    LIST_EACH (const enum style, style, &styles)
        screen_line(*style, table->indent, rest ? strsep(&rest, "\n") : "");
    free(text);
    scols_unref_table(layout);
}
