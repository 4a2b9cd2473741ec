/* Keeps some heap, counts rows, and times two laps. */
#include "../program.h"

#include <profplug.h>

static void *volatile kept;

static KEEP void load_rows(int rows) {
    kept = malloc(3 << 20);
    profplug_count("rows", rows);
}

int main(void) {
    struct profplug_stopwatch watch;
    profplug_stopwatch_init(&watch, PROFPLUG_TICKS, "loading");
    for (int lap = 0; lap < 2; lap++) {
        profplug_stopwatch_start(&watch);
        load_rows(600);
        usleep(10000);
        profplug_stopwatch_stop(&watch);
    }
    return 0;
}
