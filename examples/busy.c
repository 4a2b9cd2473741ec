/* Building a page takes time by the square of its length: each row searches for the page's end. */
#include <stdio.h>
#include <string.h>

enum { ROWS = 40000, ROW_SIZE = 32 };

static char page[ROWS * ROW_SIZE];

static void add_row(int number) {
    size_t length = strlen(page);
    snprintf(page + length, ROW_SIZE, "<tr><td>%d</td></tr>\n", number);
}

int main(void) {
    for (int number = 0; number < ROWS; number++)
        add_row(number);
    return page[0] != '<';
}
