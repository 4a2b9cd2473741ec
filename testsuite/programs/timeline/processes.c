/* A parent and its child take turns, so the true order of their events is known. */
#include "../program.h"

#include <profplug.h>
#include <sys/wait.h>

enum { TURNS = 200 };

KEEP static void take_turns(int first, int in, int out) {
    for (int turn = first; turn < TURNS; turn += 2) {
        char token = 0;
        CHECK(turn == 0 || read(in, &token, 1) == 1);
        profplug_event("turn", turn);
        CHECK(write(out, &token, 1) == 1);
    }
}

int main(void) {
    int down[2], up[2];
    CHECK(pipe(down) == 0 && pipe(up) == 0);
    profplug_event("turn", -1);
    PROFPLUG_REGION("before the fork");
    usleep(20000);
    pid_t child = fork();
    take_turns(!child, child ? up[0] : down[0], child ? down[1] : up[1]);
    CHECK(!child || wait(NULL) == child);
    return 0;
}
