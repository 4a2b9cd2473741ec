/* The source around each line that a path goes through. The rest of a file stays out of the page.
 */
#include "export/html.h"

#include "analysis/source_text.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LINES_BEFORE = 12, LINES_AFTER = 16, LONGEST_LINE = 240 };

/* One function's lines in one file. */
struct excerpt {
    const struct function *function;
    const char *file;
    struct list frames;
};

struct source_file {
    const char *name;
    struct list lines;
};

static const struct list *lines_of(struct map *files, const char *name, const char *folder) {
    struct source_file wanted = {.name = name};
    struct source_file *file = MAP_FIND(files, &wanted, lines);
    if (file)
        return &file->lines;
    file = MAP_INTERN(files, &wanted, lines);
    FILE *in = open_source(name, folder);
    if (!in)
        return &file->lines;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, in) > 0;)
        list_add(&file->lines, text_copy(line, LONGEST_LINE));
    free(line);
    fclose(in);
    return &file->lines;
}

static int earliest_first(const void *a, const void *b) {
    return LARGER_FIRST(((const struct frame *)b)->line, ((const struct frame *)a)->line);
}

/* The line with this number, or "" if the file has none. */
static const char *line_at(const struct list *lines, size_t number) {
    return number >= 1 && number <= lines->count ? lines->items[number - 1] : "";
}

/* A function's head and its closing brace are usually in the first column. */
static size_t start_of_context(const struct list *lines, size_t line) {
    size_t first = line;
    while (first > 1 && first + LINES_BEFORE > line && strchr(" \t\r\n{}#", *line_at(lines, first)))
        first--;
    return first;
}

static size_t end_of_context(const struct list *lines, size_t line) {
    size_t last = line;
    while (last < line + LINES_AFTER && *line_at(lines, last) != '}')
        last++;
    return MIN(last, lines->count);
}

static void write_line(yajl_gen json, const struct list *lines, size_t number) {
    html_text(json, text_format("%zu", number), source_line_text(line_at(lines, number)));
}

static void write_excerpt(yajl_gen json, struct excerpt *excerpt, const struct list *lines) {
    const struct function *function = excerpt->function;
    list_sort(&excerpt->frames, earliest_first);
    size_t first_used = ((const struct frame *)excerpt->frames.items[0])->line, next = 1;
    json_begin_object(json, NULL);
    json_integer(json, "function", (int64_t)function->id);
    html_text(json, "file", excerpt->file);
    json_begin_object(json, "lines");
    if (function->file == excerpt->file && function->line && function->line <= first_used) {
        write_line(json, lines, function->line);
        next = function->line + (size_t)1;
    }
    LIST_EACH (const struct frame, frame, &excerpt->frames) {
        size_t first = start_of_context(lines, frame->line),
               last = end_of_context(lines, frame->line);
        for (next = MAX(next, first); next <= last; next++)
            write_line(json, lines, next);
    }
    json_end_object(json);
    json_end_object(json);
}

void html_sources(yajl_gen json, const struct export_request *request) {
    struct map excerpts = {0}, files = {0};
    LIST_EACH (const struct frame, frame, &request->model->frames.entries) {
        if (request->omits_source || !frame->line || !*frame->file || (frame->flags & FRAME_SYSTEM))
            continue;
        struct excerpt wanted = {frame->function, .file = frame->file};
        list_add(&((struct excerpt *)MAP_INTERN(&excerpts, &wanted, frames))->frames, frame);
    }
    json_bool(json, "omitsSource", request->omits_source);
    json_begin_array(json, "excerpts");
    LIST_EACH (struct excerpt, excerpt, &excerpts.entries) {
        const struct list *lines = lines_of(&files, excerpt->file, request->source_folder);
        if (lines->count)
            write_excerpt(json, excerpt, lines);
    }
    json_end_array(json);
}
