/* A counter by line: ranked, or beside a function's source. */
#include "view/report.h"

#include "analysis/listings.h"
#include "analysis/naming.h"
#include "analysis/source_text.h"
#include "base/text.h"
#include "view/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LINES_AROUND = 2, FIGURE_COLUMNS = 10 };

void show_lines(const struct report *report, const struct counter *counter) {
    struct list places = counter_places(report->model, counter);
    struct table table = {{">SHARE", ">AMOUNT", "AT"}, .indent = 2};
    size_t shown = report_rows(report, 30);
    LIST_EACH (const struct place, place, &places)
        if (place_at < shown)
            TABLE_ADD(&table, format_share(place->value, counter->total.value),
                      counter_text(report->model, counter, place->value),
                      place_text_with_callers(place, screen_room(78)));
    show_counter_heading(report->model, counter);
    table_print(&table);
    screen_more(shown, places.count, "line");
}

static const char *figure_text(const struct report *report, const struct counter *counter,
                               int64_t value) {
    const char *text = value ? counter_text(report->model, counter, value) : ".";
    return text_format("%*s%s", MAX(1, FIGURE_COLUMNS - (int)text_width(text)), "", text);
}

static void show_line(const struct report *report, const struct counter *counter,
                      const struct listing *listing, uint64_t number, const char *source) {
    const struct line_figures *line = map_find(&listing->lines, &number, sizeof number);
    int64_t total = line ? line->total.value : 0;
    const char *text = text_for_terminal(text_format(
        "%s%s %6lu  %s", figure_text(report, counter, line ? line->own.value : 0),
        figure_text(report, counter, total), (unsigned long)number, source_line_text(source)));
    screen_line(!total                                  ? STYLE_FAINT
                : total >= listing->sum.total.value / 5 ? STYLE_SUSPECT
                                                        : STYLE_PLAIN,
                0, text_cut_to(text, screen_columns()));
}

/* Returns the number of the last line that it has shown. */
static uint64_t show_file(const struct report *report, const struct counter *counter,
                          const struct listing *listing, FILE *in) {
    const struct list *lines = &listing->lines.entries;
    const struct function *function = listing->function;
    uint64_t first = ((const struct line_figures *)lines->items[0])->number, number = 0;
    uint64_t last = ((const struct line_figures *)lines->items[lines->count - 1])->number;
    bool has_start = function->file == listing->file && function->line && function->line <= first;
    first = has_start ? function->line : MAX(first, LINES_AROUND + 1) - LINES_AROUND;
    char *line = NULL;
    for (size_t size = 0; number < last + LINES_AROUND && getline(&line, &size, in) > 0;)
        if (++number >= first)
            show_line(report, counter, listing, number, line);
    free(line);
    return number;
}

static void show_listing(const struct report *report, const struct counter *counter,
                         const struct listing *listing, const char *folder) {
    const struct model *model = report->model;
    screen_heading(short_name(listing->function->name, screen_columns() / 2),
                   "%s%s%s of its own, %s with what it calls (%s)", listing->file,
                   *listing->file ? "  " : "", counter_text(model, counter, listing->sum.own.value),
                   counter_text(model, counter, listing->sum.total.value),
                   format_share(listing->sum.total.value, counter->total.value));
    if (!*listing->file) {
        screen_say(STYLE_SUSPECT, 2, "It has no lines: build it with the plugin or with -g.");
        return;
    }
    FILE *in = open_source(listing->file, folder);
    if (!in)
        screen_say(STYLE_SUSPECT, 2,
                   "The source cannot be read: %s. Name its folder with --source-dir.",
                   strerror(errno));
    screen_line(STYLE_FAINT, 0, "       OWN     TOTAL   LINE");
    uint64_t shown = in ? show_file(report, counter, listing, in) : 0;
    if (in)
        fclose(in);
    LIST_EACH (const struct line_figures, line, &listing->lines.entries)
        if (line->number > shown || !line->number)
            show_line(report, counter, listing, line->number,
                      in && line->number ? "(past the end: the file has changed)" : "");
}

bool show_source(const struct report *report, const struct counter *counter, const char *pattern,
                 const char *folder) {
    struct list listings = listings_of(report->model, counter, pattern);
    size_t shown = report_rows(report, 3);
    show_counter_heading(report->model, counter);
    LIST_EACH (const struct listing, listing, &listings)
        if (listing_at < shown)
            show_listing(report, counter, listing, folder);
    screen_more(shown, listings.count, "function");
    return listings.count;
}
