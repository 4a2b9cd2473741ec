/* The program takes SIGPROF and every real-time signal, and gets each exactly as often as it raises
   it. CPU time is still divided, and no stray signal kills the program that it then executes. */
#include "program.h"
#include "services/burn.h"

#include <signal.h>

static volatile sig_atomic_t deliveries[NSIG];

static void count_delivery(int number) {
    deliveries[number]++;
}
static int is_taken(int number) {
    return number == SIGPROF || number >= SIGRTMIN;
}

KEEP void first_phase(void) {
    burn_us(450000);
}
KEEP void second_phase(void) {
    burn_us(150000);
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
