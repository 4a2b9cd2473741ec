/* close_range closes the middle of a run of descriptors, holes included;
   with CLOSE_RANGE_CLOEXEC it closes nothing. */
#include "program.h"

#include <fcntl.h>

static int fds[12];

KEEP void open_low(void) {
    for (int i = 0; i < 6; i++)
        CHECK((fds[i] = open("/dev/null", O_RDONLY)) >= 0);
}

KEEP void open_high(void) {
    for (int i = 6; i < 12; i++)
        CHECK((fds[i] = dup(fds[0])) >= 0);
}

int main(void) {
    open_low();
    open_high();
    CHECK(close(fds[5]) == 0);
    CHECK(close_range(fds[4], fds[8], 0) == 0);
    CHECK(close_range(fds[9], ~0U, CLOSE_RANGE_CLOEXEC) == 0);
    CHECK(close_range(fds[3], fds[0], 0) == -1);
    for (int i = 0; i < 12; i++)
        printf("%d ", fcntl(fds[i], F_GETFD));
    putchar('\n');
    return 0;
}
