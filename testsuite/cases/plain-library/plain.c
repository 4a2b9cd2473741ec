/* Opens descriptors and hands them to the caller. */
#include "program.h"

#include <fcntl.h>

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
