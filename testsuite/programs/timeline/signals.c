/* A fast timer's handler records events in the middle of the program's. */
#include "../program.h"

#include <profplug.h>
#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t ticks;

KEEP static void on_tick(int number) {
    profplug_event("tick", number, ticks);
    ticks++;
}

KEEP static void step(long count) {
    profplug_event("step", count, -count);
}

int main(void) {
    long steps = 0;
    signal(SIGALRM, on_tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    while (ticks < 100)
        step(steps++);
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", 3 * (steps + ticks) + 2);
    return 0;
}
