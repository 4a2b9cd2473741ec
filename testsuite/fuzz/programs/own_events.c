/* Leaves a recording with each kind of event that a program can write, in a ring that wraps. */
#include <profplug.h>

int main(void) {
    struct profplug_stopwatch watch;
    profplug_stopwatch_init(&watch, PROFPLUG_WALL, "watch");
    for (int i = 0; i < 300; i++) {
        PROFPLUG_REGION("round");
        profplug_stopwatch_start(&watch);
        profplug_event("values", i, -i);
        profplug_event_code(7, i);
        profplug_text("text", "some words");
        profplug_struct("bytes", watch);
        profplug_count("rounds", 1);
        profplug_stopwatch_stop(&watch);
    }
    return 0;
}
