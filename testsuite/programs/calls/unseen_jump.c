/* A function with probes jumps back to one that has none, which then makes a call. That call must
   not be taken for any of the many that the first made, from lines nearby and at every distance. */
#include "../program.h"

#include <alloca.h>
#include <setjmp.h>

#define FOUR(call) call, call, call, call

static jmp_buf place;

KEEP void probed_leaf(void) {
    NO_TAIL_CALL();
}

KEEP void probed_jumper(size_t size) {
    __asm__ volatile("" : : "r"(alloca(size)));
    FOUR(FOUR(probed_leaf()));
    longjmp(place, 1);
}

KEEP void catcher(size_t size) {
    if (!setjmp(place))
        probed_jumper(size);
    probed_leaf();
    NO_TAIL_CALL();
}

int main(void) {
    for (size_t size = 0; size < 50 * 16; size += 16)
        catcher(size);
}
