/* Work that the C library does for the program, and a call back from it. */
#include "program.h"

#include <time.h>

static void *volatile kept;

KEEP static int compare(const void *a, const void *b) {
    kept = malloc(100); /* within qsort */
    return *(const int *)a - *(const int *)b;
}

KEEP static void sort_pair(void) {
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof *pair, compare); /* the sort */
    kept = strdup("nine byte");
}

KEEP static void search(void) {
    static char text[1 << 18];
    memset(text, 'x', sizeof text - 1);
    for (const char *volatile start = text; clock() < CLOCKS_PER_SEC / 5;)
        kept = strcasestr(start, "xxy"); /* the hot line */
}

int main(void) {
    sort_pair();
    search();
    return 0;
}
