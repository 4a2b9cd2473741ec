/* Handlers open descriptors, on the thread's stack and on an alternate one. Each path goes through
   the function that was interrupted: in raise, or in a loop that calls nothing. */
#include "program.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t is_spinning, is_handled;

KEEP void reopen_log(void) {
    CHECK(close(open("/dev/null", O_RDONLY)) == 0);
}

KEEP void on_signal(int number) {
    if (number == SIGALRM && !is_spinning)
        return;
    reopen_log();
    is_spinning = 0;
    is_handled = 1;
}

#define SPINNER(name)                                                                              \
    KEEP void name(void) {                                                                         \
        is_handled = 0;                                                                            \
        for (is_spinning = 1; !is_handled;)                                                        \
            continue;                                                                              \
    }
SPINNER(spin_left)
SPINNER(spin_right)

KEEP void raise_signal(void) {
    CHECK(raise(SIGUSR1) == 0);
}

KEEP int take_signals(int flags, int rounds) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = flags | SA_RESTART};
    struct itimerval often = {{0, 1000}, {0, 1000}}, off = {0};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGALRM, &action, NULL) == 0);
    for (int i = 0; i < rounds; i++)
        raise_signal();
    CHECK(setitimer(ITIMER_REAL, &often, NULL) == 0);
    for (int i = 0; i < rounds; i++) {
        spin_left();
        spin_right();
        spin_right();
    }
    return setitimer(ITIMER_REAL, &off, NULL) == 0;
}

KEEP void on_own_stack(void) {
    CHECK(take_signals(0, 3));
}
KEEP void on_alternate_stack(void) {
    CHECK(take_signals(SA_ONSTACK, 5));
}

KEEP int main(void) {
    static stack_t alternate = {.ss_size = 65536};
    alternate.ss_sp = malloc(alternate.ss_size);
    CHECK(alternate.ss_sp && sigaltstack(&alternate, NULL) == 0);
    on_own_stack();
    on_alternate_stack();
    puts("done");
    return 0;
}
