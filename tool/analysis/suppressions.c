#include "analysis/suppressions.h"

#include "base/message.h"
#include "base/pool.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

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
    uint32_t known = ~kinds_of_gravity(GRAVITY_HINT), kind = kind_named(name, known);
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

/* The whole path, or any end of it that starts a name. */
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

/* A library matches only if it made the call: one that called back into the program did not. A
   caller matches by the line of its call, and by its first line too. */
static bool path_matches(const struct path *whole, const char *pattern) {
    const struct path *place = path_in_user_code(whole);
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
             file_matches(descriptor->target, suppression->pattern)))
            return suppression->was_used = true;
    return false;
}
