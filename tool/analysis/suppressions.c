#include "analysis/suppressions.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 1 << 20, FUNCTIONS_WRITTEN = 3 };

/* The prefix of a pattern that matches only the end of a path, as in "at main;load;open_file". */
#define PATH_END "at "

static char *trimmed(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text;
}

/* A # inside a word, as in {lambda()#1}, starts no comment. */
static char *without_comment(char *line) {
    for (char *at = line; (at = strchr(at, '#')); at++)
        if (at == line || isspace((unsigned char)at[-1])) {
            *at = '\0';
            break;
        }
    return trimmed(line);
}

static uint32_t kinds_named(const char *name, const struct suppression *where) {
    if (strcmp(name, "*") == 0)
        return UINT32_MAX;
    uint32_t known = ~kinds_of_severity(SEVERITY_HINT), kind = kind_named(name, known);
    if (!kind)
        fail("%s:%zu: there is no kind '%s'; choose from %s or *", where->file, where->line, name,
             kinds_text(known));
    return kind;
}

static void add_line(struct list *suppressions, const char *file, size_t number, char *line) {
    line = without_comment(line);
    if (!*line)
        return;
    char *colon = strchr(line, ':');
    if (!colon || !*trimmed(colon + 1))
        fail("%s:%zu: expected KIND:PATTERN, as in leak:open_log, but found '%s'", file, number,
             line);
    *colon = '\0';
    struct suppression *suppression = NEW(struct suppression);
    *suppression = (struct suppression){file, number, .pattern = trimmed(colon + 1)};
    suppression->kinds = kinds_named(trimmed(line), suppression);
    list_add(suppressions, suppression);
}

static char *read_text(const char *file) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    FILE *in = fopen(file, "re");
    char *text = pool_alloc(NULL, LARGEST_FILE + 2);
    size_t size = in ? fread(text, 1, LARGEST_FILE + 1, in) : 0;
    if (!in || ferror(in))
        fail("%s: %s", file, strerror(errno));
    fclose(in);
    if (memchr(text, '\0', size))
        fail("%s: not UTF-8 text; if it is UTF-16, save it again as UTF-8", file);
    if (size > LARGEST_FILE)
        fail("%s: a suppression file may have at most %s", file, format_size(LARGEST_FILE));
    size_t mark_length = strlen(byte_order_mark);
    return strncmp(text, byte_order_mark, mark_length) == 0 ? text + mark_length : text;
}

void suppressions_read(struct list *suppressions, const char *file) {
    char *text = read_text(file);
    for (size_t number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        add_line(suppressions, file, number, text_copy(text, length));
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
}

/* Matches the whole file path, or any tail of it that starts after a slash. */
static bool file_matches(const char *file, const char *pattern) {
    for (; file && *file; file += *file == '/') {
        if (text_matches(file, pattern))
            return true;
        file = strchrnul(file, '/');
    }
    return false;
}

static bool line_matches(const char *file, uint32_t line, const char *pattern) {
    char text[4096];
    snprintf(text, sizeof text, "%s:%u", file, line);
    return file_matches(file, pattern) || file_matches(text, pattern);
}

static bool is_for_path_end(const char *pattern) {
    return strncasecmp(pattern, PATH_END, strlen(PATH_END)) == 0;
}

/* The caller in the user's code, or NULL. */
static const struct path *user_caller_of(const struct path *path) {
    return path->parent->frame ? path_in_user_code(path->parent) : NULL;
}

/* `functions` is globs separated by semicolons, outermost first. */
static bool path_ends_with(const struct path *path, const char *functions) {
    char *rest = text_format("%s", functions);
    for (; path; path = user_caller_of(path)) {
        char *separator = strrchr(rest, ';');
        if (!text_matches(path->frame->function->name, trimmed(separator ? separator + 1 : rest)))
            return false;
        if (!separator)
            return true;
        *separator = '\0';
    }
    return false;
}

/* A library matches only if it made the call: one that called back into the program did not. A
   caller matches by the line of its call, and by its first line too. */
static bool path_matches(const struct path *whole, const char *pattern) {
    const struct path *place = path_in_user_code(whole);
    if (is_for_path_end(pattern))
        return path_ends_with(place, pattern + strlen(PATH_END));
    for (const struct path *path = whole; path->frame; path = path->parent) {
        const struct function *function = path->frame->function;
        if (text_matches(function->name, pattern) ||
            line_matches(path->frame->file, path->frame->line, pattern) ||
            (path->depth < place->depth && line_matches(function->file, function->line, pattern)))
            return true;
    }
    return file_matches(path_library(whole), pattern);
}

static bool finding_matches(const struct finding *finding, const char *pattern) {
    /* Among locks, which step comes out as the culprit can change from one run to the next. */
    if (is_for_path_end(pattern) && kind_facts(finding->kind)->subject != OF_LOCKS)
        return path_matches(finding->culprit->stack, pattern);
    LIST_EACH (const struct finding_step, step, &finding->steps)
        if (path_matches(step->place.stack, pattern) ||
            file_matches(step->place.library, pattern) ||
            (step->lock_name && text_matches(step->lock_name, pattern)))
            return true;
    return file_matches(finding->target, pattern);
}

bool suppress_finding(const struct list *suppressions, const struct finding *finding) {
    LIST_EACH (struct suppression, suppression, suppressions)
        if ((suppression->kinds & (1U << finding->kind)) &&
            finding_matches(finding, suppression->pattern))
            return suppression->was_used = true;
    return false;
}

bool suppress_leak(const struct list *suppressions, const struct descriptor *descriptor) {
    LIST_EACH (struct suppression, suppression, suppressions)
        if ((suppression->kinds & (1U << FINDING_LEAK)) &&
            (path_matches(descriptor->stack, suppression->pattern) ||
             file_matches(descriptor->resource ? descriptor->resource->name : descriptor->target,
                          suppression->pattern)))
            return suppression->was_used = true;
    return false;
}

/* ---- Writing ---- */

static bool would_be_misread(const char *name, const char *at) {
    return iscntrl((unsigned char)*at) || *at == ';' ||
           (*at == '#' && (at == name || at[-1] == ' ')) || (*at == ' ' && (at == name || !at[1]));
}

/* The name itself, unless the file's own syntax forces it to be a glob. */
static const char *pattern_for_name(const char *name) {
    char *glob = pool_alloc(NULL, 2 * strlen(name) + 2), *end = glob;
    bool is_plain = *name;
    for (const char *at = name; *at; at++) {
        bool is_misread = would_be_misread(name, at);
        is_plain &= !is_misread;
        if (strchr("*?[\\", *at))
            *end++ = '\\';
        *end++ = (char)(is_misread ? '?' : *at);
    }
    return is_plain ? name : *glob ? glob : "*";
}

/* The pattern names functions, which stay valid when lines move. It includes a few callers, so that
   other users of a shared helper are still checked. */
const char *suppression_for(enum finding_kind kind, const struct place *place) {
    const struct path *path = path_in_user_code(place->stack);
    const char *functions = pattern_for_name(path->frame->function->name);
    for (int count = 1; count < FUNCTIONS_WRITTEN && (path = user_caller_of(path)); count++)
        functions = text_format("%s;%s", pattern_for_name(path->frame->function->name), functions);
    return text_format("%s:" PATH_END "%s", finding_kind_name(kind), functions);
}

static bool is_new_line(struct map *lines, const char *line) {
    size_t count = lines->entries.count;
    map_intern_text(lines, line);
    return lines->entries.count > count;
}

size_t suppressions_append(const char *file, const struct list *proposals) {
    struct stat status;
    bool has_text = stat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
    struct list present = {0};
    struct map lines = {0};
    if (has_text)
        suppressions_read(&present, file);
    LIST_EACH (const struct suppression, suppression, &present)
        is_new_line(&lines,
                    text_format("%s:%s", kinds_text(suppression->kinds), suppression->pattern));
    FILE *out = fopen(file, "ae");
    if (!out)
        fail("cannot write %s: %s", file, strerror(errno));
    size_t added = 0;
    const char *comment = NULL;
    LIST_EACH (const struct proposal, proposal, proposals) {
        if (!is_new_line(&lines, proposal->line))
            continue;
        if (proposal->comment != comment)
            fprintf(out, "%s# %s\n", has_text || added ? "\n" : "",
                    text_for_terminal(comment = proposal->comment));
        fprintf(out, "%s\n", proposal->line);
        added++;
    }
    if (ferror(out) || fclose(out) != 0)
        fail("cannot write %s: %s", file, strerror(errno));
    return added;
}
