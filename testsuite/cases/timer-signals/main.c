/* A 100-microsecond timer interrupts a loop of tiny calls, and its handler calls the same leaf.
   The handler works for exactly 1000 ticks; no call may be lost on either side. */
#include "program.h"

#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t ticks;

KEEP unsigned mix(unsigned x) {
    return x * 2654435761u + 1;
}
KEEP unsigned step(unsigned x) {
    return mix(x) ^ 5;
}
KEEP void idle(void) {}
KEEP int tick(int n) {
    return mix(n) ? n + 1 : n;
}

static void on_alarm(int number) {
    static const struct itimerval off;
    (void)number;
    if (ticks < 1000)
        ticks = tick(ticks);
    else
        setitimer(ITIMER_REAL, &off, NULL);
}

KEEP int main(void) {
    struct sigaction action = {.sa_handler = on_alarm, .sa_flags = SA_RESTART};
    struct itimerval fast = {{0, 100}, {0, 100}};
    unsigned x = 1;
    CHECK(sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &fast, NULL) == 0);
    for (int i = 0; i < 2000000; i++)
        x = step(x);
    while (ticks < 1000)
        idle();
    printf("x %u ticks %d\n", x, (int)ticks);
    return 0;
}
