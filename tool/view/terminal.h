/* Uses the terminal as a screen that is redrawn in place. If the output is not a terminal, the
   screens are printed one after another. */
#ifndef VIEW_TERMINAL_H
#define VIEW_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct terminal_size {
    size_t columns, rows;
};

void terminal_take(void);
/* Returns to the normal screen, so that what is printed next stays when the command ends. */
void terminal_give_back(void);

struct terminal_size terminal_size(void);
void terminal_begin_screen(void);
void terminal_begin_line(void);
void terminal_end_screen(void);

/* False if the user quits. Any other key, like a change of size, ends the pause at once. */
bool terminal_pause(int64_t ns);

#endif
