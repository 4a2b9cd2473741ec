#include "view/screen.h"

#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

const char *const color_choices[] = {"auto", "always", "never", NULL};

static enum color_choice color;

void screen_choose_color(enum color_choice choice) {
    color = choice;
}

size_t screen_columns(void) {
    enum { FEWEST = 60, MOST = 400 };
    const char *asked = getenv("COLUMNS");
    long columns = asked ? strtol(asked, NULL, 10) : 0;
    struct winsize size;
    if (columns <= 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        columns = size.ws_col;
    return columns <= 0 ? DEFAULT_COLUMNS : (size_t)MIN(MAX(columns, FEWEST), MOST);
}

size_t screen_room(size_t default_room) {
    enum { LEAST = 24 };
    return MAX(default_room + screen_columns(), DEFAULT_COLUMNS + LEAST) - DEFAULT_COLUMNS;
}

static bool terminal_wants_color(void) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static const char *style_sequence(enum style style) {
    static const char *const sequences[] = {[STYLE_HEADING] = "\033[1m",
                                            [STYLE_BAD] = "\033[1;31m",
                                            [STYLE_SUSPECT] = "\033[33m",
                                            [STYLE_NAME] = "\033[36m",
                                            [STYLE_FAINT] = "\033[2m"};
    if (color == COLOR_AUTO)
        color = terminal_wants_color() ? COLOR_ALWAYS : COLOR_NEVER;
    return color == COLOR_ALWAYS ? sequences[style] : NULL;
}

static void print_styled(enum style style, const char *text) {
    const char *sequence = style_sequence(style);
    printf("%s%s%s", sequence ? sequence : "", text, sequence ? "\033[0m" : "");
}

void screen_line(enum style style, size_t indent, const char *text) {
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    printf("%*s", length ? (int)indent : 0, "");
    print_styled(style, text_copy(text, length));
    putchar('\n');
}

/* A C++ name that must be broken reads best with its parts whole. */
static size_t length_to_last_scope(const char *text, size_t length) {
    for (size_t end = length; end > 1 && end > length / 3; end--)
        if (text[end - 1] == ':' && text[end - 2] == ':')
            return end;
    return length;
}

struct list wrap_text(const char *text, size_t first_columns, size_t later_columns) {
    struct list lines = {0};
    do {
        size_t length = text_prefix(text, lines.count ? later_columns : first_columns);
        const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
        if (space && (size_t)(space - text) > length / 3)
            length = (size_t)(space - text);
        else if (text[length])
            length = length_to_last_scope(text, length);
        list_add(&lines, text_copy(text, length));
        text += length + strspn(text + length, " ");
    } while (*text);
    return lines;
}

/* The cursor is at `column`; later lines start at `indent`. */
static void print_paragraph(enum style style, size_t column, size_t indent, const char *text) {
    struct list lines =
        wrap_text(text_for_terminal(text), screen_columns() - column, screen_columns() - indent);
    LIST_EACH (const char, line, &lines)
        screen_line(style, line_at ? indent : 0, line);
}

void screen_say(enum style style, size_t indent, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%*s", (int)indent, "");
    print_paragraph(style, indent, indent + 2, text_vformat(format, arguments));
    va_end(arguments);
}

void screen_heading(const char *title, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *summary = text_vformat(format, arguments);
    va_end(arguments);
    title = text_format("%s%s", text_fit(title, screen_columns() / 2), *summary ? ": " : "");
    putchar('\n');
    print_styled(STYLE_HEADING, title);
    print_paragraph(STYLE_PLAIN, text_width(title), 2, summary);
}

void screen_title(const char *title) {
    screen_heading(title, "%s", "");
}

void screen_more(size_t shown, size_t count, const char *noun) {
    if (count > shown)
        screen_say(STYLE_FAINT, 2, "%s (--all lists them)",
                   format_plural((int64_t)(count - shown), text_format("more %s", noun)));
}
