/* Two entry points share one opener, and a third calls back. */
#include "program.h"

#include <fcntl.h>

KEEP int plain_open_device(const char *path) {
    int fd = open(path, O_RDONLY);
    CHECK(fd >= 0);
    return fd;
}

int plain_connect(void) {
    return plain_open_device("/dev/zero") + 1;
}
int plain_open_log(void) {
    return plain_open_device("/dev/null") + 1;
}

int plain_each(int count, void (*visit)(void)) {
    for (int i = 0; i < count; i++)
        visit();
    return count;
}
