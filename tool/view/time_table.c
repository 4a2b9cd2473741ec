#include "view/time_table.h"

#include "analysis/naming.h"
#include "base/pool.h"
#include "base/text.h"

#include <string.h>

enum { CAUSE_COLUMNS = 30, LOST_AT_A_WRAP = 8, LEAST_SHARE_ELSEWHERE = 10 /* a tenth */ };

struct pending_place {
    struct table_row *row;
    struct line_time time;
    size_t lines;
};

/* A lock with no name is called "lock in" some function, which says the cause already. */
const char *line_time_cause(const struct line_time *time) {
    bool is_nameless = text_matches(time->detail, text_format("%s in *", cause_name(time->cause)));
    return short_name(is_nameless ? time->detail : cause_text(time->cause, time->detail),
                      CAUSE_COLUMNS);
}

/* The line at which a thread waited for a processor is arbitrary, so it is not shown. */
const char *line_time_place(const struct line_time *time, size_t columns) {
    if (time->cause == PP_CAUSE_RUNNABLE)
        return "(waiting for a processor)";
    bool is_spread = time->place.value < time->ns - time->ns / LEAST_SHARE_ELSEWHERE;
    const char *start = is_spread ? "most in " : "";
    return text_format("%s%s", start,
                       place_text_with_callers(&time->place, columns - strlen(start)));
}

void time_table_place(struct time_table *times, struct table_row *row, const struct line_time *time,
                      size_t lines) {
    struct pending_place place = {row, *time, lines};
    list_add(&times->places, POOL_COPY(place));
}

void time_table_print(struct time_table *times, bool has_all_callers) {
    size_t room = table_room(&times->table), last = 0;
    while (times->table.titles[last + 1])
        last++;
    LIST_EACH (const struct pending_place, place, &times->places) {
        size_t columns = room + (place->lines - 1) * (room - LOST_AT_A_WRAP);
        place->row->cells[last] =
            text_for_terminal(line_time_place(&place->time, has_all_callers ? SIZE_MAX : columns));
    }
    table_print(&times->table);
}
