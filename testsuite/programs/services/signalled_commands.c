/* A timer's handler makes descriptors while its thread runs commands. Prints how many. */
#include "../program.h"

#include <profplug.h>
#include <signal.h>

static volatile int made;

static void make_descriptor(int number) {
    (void)number;
    made += close(dup(0)) == 0;
}

int main(void) {
    signal(SIGALRM, make_descriptor);
    while (made < 20) {
        ualarm(200, 0);
        for (int before = made; made == before;)
            CHECK(profplug_flush() == 0);
    }
    printf("%d\n", made);
}
