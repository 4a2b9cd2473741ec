/* A counter by line: ranked, or beside a function's source. */
#include "view/report.h"

#include "analysis/functions.h"
#include "analysis/naming.h"
#include "base/pool.h"
#include "base/text.h"
#include "view/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { LINES_AROUND = 2, TAB_COLUMNS = 4, FIGURE_COLUMNS = 10 };

void show_lines(const struct report *report, const struct counter *counter) {
    struct list places = counter_places(report->model, counter);
    struct table table = {{">SHARE", ">AMOUNT", "AT"}, .indent = 2};
    size_t shown = report_rows(report, 30);
    LIST_EACH (const struct place, place, &places)
        if (place_at < shown)
            TABLE_ADD(&table, format_share(place->value, counter->total.value),
                      counter_text(report->model, counter, place->value),
                      place_text_with_callers(place, screen_room(78)));
    head_counter(report->model, counter);
    table_print(&table);
    screen_more(shown, places.count, "line");
}

/* What was charged at a line, with the libraries that it called; and with all that it called. */
struct line_figures {
    uint64_t number;
    struct amount own, total;
    const struct path *last_counted; /* so that recursion counts once */
};

struct listing {
    const struct function *function;
    const char *file;
    struct map lines; /* struct line_figures */
    struct line_figures sum;
};

static void add_figures(struct line_figures *figures, const struct path *path, bool is_own,
                        const struct counter *counter) {
    if (is_own)
        amount_add(&figures->own, path_amount(path, counter), counter->kind);
    if (figures->last_counted != path)
        amount_add(&figures->total, path_amount(path, counter), counter->kind);
    figures->last_counted = path;
}

static struct list listings_of(const struct model *model, const struct counter *counter,
                               const char *pattern) {
    bool *matches = NEW_ARRAY(bool, model->functions.entries.count);
    LIST_EACH (const struct function, function, &model->functions.entries)
        matches[function->id] = function_matches(function, pattern);
    struct map listings = {0};
    LIST_EACH (const struct path, path, &model->paths.entries) {
        bool is_own = true;
        for (const struct path *at = path; path_amount(path, counter).value && at->frame;
             is_own &= at != path->in_user_code, at = at->parent) {
            const struct frame *frame = at->frame;
            if (!matches[frame->function->id] || (frame->flags & FRAME_MARK))
                continue;
            struct listing blank = {frame->function, .file = frame->file};
            struct listing *listing = MAP_INTERN(&listings, &blank, lines);
            struct line_figures line = {.number = frame->line};
            add_figures(MAP_INTERN(&listing->lines, &line, own), path, is_own, counter);
            add_figures(&listing->sum, path, is_own, counter);
        }
    }
    return listings.entries;
}

/* Tries the path as it was compiled, and then ever shorter ends of it under `folder`. */
static FILE *open_source(const char *file, const char *folder) {
    struct stat status;
    const char *path = folder ? text_format("%s/%s", folder, file) : file;
    for (const char *rest = file; stat(path, &status) != 0 && (rest = strchr(rest, '/'));)
        path = text_format("%s/%s", folder ? folder : ".", ++rest);
    errno = ENOENT;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
}

static const char *without_tabs(const char *line) {
    const char *text = "";
    for (size_t length; line[length = strcspn(line, "\t\r\n")] == '\t'; line += length + 1) {
        text = text_format("%s%.*s", text, (int)length, line);
        text = text_format("%s%*s", text, (int)(TAB_COLUMNS - strlen(text) % TAB_COLUMNS), "");
    }
    return text_format("%s%.*s", text, (int)strcspn(line, "\r\n"), line);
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
        figure_text(report, counter, total), (unsigned long)number, without_tabs(source)));
    screen_line(!total                                  ? STYLE_FAINT
                : total >= listing->sum.total.value / 5 ? STYLE_SUSPECT
                                                        : STYLE_PLAIN,
                0, text_copy(text, text_prefix(text, screen_columns())));
}

static int earliest_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct line_figures *)b)->number,
                        ((const struct line_figures *)a)->number);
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
                         struct listing *listing, const char *folder) {
    const struct model *model = report->model;
    list_sort(&listing->lines.entries, earliest_first);
    screen_heading(short_name(listing->function->name, screen_columns() / 2),
                   "%s  %s of its own, %s with what it calls (%s)", listing->file,
                   counter_text(model, counter, listing->sum.own.value),
                   counter_text(model, counter, listing->sum.total.value),
                   format_share(listing->sum.total.value, counter->total.value));
    FILE *in = *listing->file ? open_source(listing->file, folder) : NULL;
    if (!in)
        screen_say(STYLE_SUSPECT, 2, "%s",
                   *listing->file
                       ? text_format("The source cannot be read: %s. Name its folder with "
                                     "--source-dir.",
                                     strerror(errno))
                       : "It has no lines: build it with the plugin or with -g.");
    screen_line(STYLE_FAINT, 0, "       OWN     TOTAL   LINE");
    uint64_t shown = in ? show_file(report, counter, listing, in) : 0;
    if (in)
        fclose(in);
    LIST_EACH (const struct line_figures, line, &listing->lines.entries)
        if (line->number > shown || !line->number)
            show_line(report, counter, listing, line->number,
                      in && line->number ? "(past the end: the file has changed)" : "");
}

static int largest_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct listing *)a)->sum.total.value,
                        ((const struct listing *)b)->sum.total.value);
}

bool show_source(const struct report *report, const struct counter *counter, const char *pattern,
                 const char *folder) {
    struct list listings = listings_of(report->model, counter, pattern);
    size_t shown = report_rows(report, 3);
    list_sort(&listings, largest_first);
    head_counter(report->model, counter);
    LIST_EACH (struct listing, listing, &listings)
        if (listing_at < shown)
            show_listing(report, counter, listing, folder);
    screen_more(shown, listings.count, "function");
    return listings.count;
}
