/* The program takes SIGPROF and every real-time signal, and gets each exactly as often as it raises
   it. CPU time is still divided, and no stray signal kills the program that it then executes. */
#include "program.h"

#include <signal.h>
#include <time.h>

static volatile sig_atomic_t deliveries[NSIG];

static void count_delivery(int number) {
    deliveries[number]++;
}
static int is_taken(int number) {
    return number == SIGPROF || number >= SIGRTMIN;
}

KEEP int burn_until(long ms) {
    struct timespec used;
    do {
        for (volatile int i = 0; i < 100000; i++)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < ms);
    return 1;
}

KEEP void first_phase(void) {
    CHECK(burn_until(450));
}
KEEP void second_phase(void) {
    CHECK(burn_until(600));
}

KEEP void raise_each(void) {
    for (int number = 1; number <= SIGRTMAX; number++)
        CHECK(!is_taken(number) || raise(number) == 0);
}

KEEP int main(void) {
    struct sigaction action = {.sa_handler = count_delivery}, old;
    for (int number = 1; number <= SIGRTMAX; number++)
        CHECK(!is_taken(number) ||
              (sigaction(number, &action, &old) == 0 && old.sa_handler == SIG_DFL));
    first_phase();
    raise_each();
    second_phase();
    raise_each();
    for (int number = 1; number <= SIGRTMAX; number++)
        if (is_taken(number))
            printf("%d", (int)deliveries[number]);
    CHECK(puts("") >= 0 && fflush(stdout) == 0 && unsetenv("PROFPLUG") == 0);
    execl("/bin/true", "true", (char *)NULL);
    return 1;
}
