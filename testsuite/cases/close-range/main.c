/* close_range closes the middle of a run of descriptors, holes included;
   with CLOSE_RANGE_CLOEXEC it closes nothing. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#define CHECK(x)                                                                                   \
    do {                                                                                           \
        if (!(x))                                                                                  \
            exit(99);                                                                              \
    } while (0)

static int fds[12];

__attribute__((noipa)) void open_low(void) {
    for (int i = 0; i < 6; i++)
        CHECK((fds[i] = open("/dev/null", O_RDONLY)) >= 0);
}

__attribute__((noipa)) void open_high(void) {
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
