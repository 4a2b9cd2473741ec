/* Calls a library's function, and then branches to a place in it that is no landing pad. It prints
   whether AArch64's branch target identification refused that. */
#include <signal.h>
#include <unistd.h>

typedef void function(void);
function *guarded(void);

#ifdef LIBRARY
function *guarded(void) {
    function *stray;
    __asm__("adr %0, 1f; b 2f; 1: ret; 2:" : "=r"(stray));
    return stray;
}
#else
static void on_refusal(int number) {
    (void)number;
    _exit(write(STDOUT_FILENO, "refused\n", 8) != 8);
}

int main(void) {
    signal(SIGILL, on_refusal);
    guarded()();
    return write(STDOUT_FILENO, "allowed\n", 8) != 8;
}
#endif
