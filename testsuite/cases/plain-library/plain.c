/* Opens descriptors and hands them to the caller. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#define CHECK(x)                                                                                   \
    do {                                                                                           \
        if (!(x))                                                                                  \
            exit(99);                                                                              \
    } while (0)

int plain_open(void) {
    int fd = open("/dev/zero", O_RDONLY);
    CHECK(fd >= 0);
    return fd;
}

void plain_pipe(int ends[2], void (*notify)(int)) {
    CHECK(pipe(ends) == 0);
    notify(ends[0]);
    notify(ends[1]);
    CHECK(ends[0] != ends[1]);
}
