/* Prints text for people on stdout, within the screen's width. Everything is made safe for a
   terminal here. */
#ifndef VIEW_SCREEN_H
#define VIEW_SCREEN_H

#include "base/list.h"

#include <stdbool.h>

enum { DEFAULT_COLUMNS = 100 };

/* COLUMNS if that is set, or else the terminal's width, or else DEFAULT_COLUMNS. */
size_t screen_columns(void);
/* Takes the width that a text gets on a screen of DEFAULT_COLUMNS, and adjusts it to this
   screen. */
size_t screen_room(size_t default_room);

enum style { STYLE_PLAIN, STYLE_HEADING, STYLE_BAD, STYLE_SUSPECT, STYLE_NAME, STYLE_FAINT };

/* The default is colour on a terminal, unless NO_COLOR is set. */
enum color_choice { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };
extern const char *const color_choices[];
void screen_choose_color(enum color_choice choice);

/* Prints text that is already safe and short enough. */
void screen_line(enum style style, size_t indent, const char *text);
/* Prints a paragraph. Lines after the first are indented two more. */
__attribute__((format(printf, 3, 4))) void screen_say(enum style style, size_t indent,
                                                      const char *format, ...);
/* Starts a section: a blank line, the title, and a summary beside it. */
__attribute__((format(printf, 2, 3))) void screen_heading(const char *title, const char *format,
                                                          ...);
/* The same with no summary. */
void screen_title(const char *title);
/* Says that a list was cut short, if it was. */
void screen_more(size_t shown, size_t count, const char *noun);

/* Breaks safe text into lines, at spaces where it can. */
struct list wrap_text(const char *text, size_t first_columns, size_t later_columns);

#endif
