/* Built without the plugin for requests.c and rooms.c, or with it for rooms.c. */
#include "program.h"

#include <fcntl.h>

KEEP int library_open(void) {
    int fd = open("/dev/zero", O_RDONLY);
    CHECK(fd >= 0);
    return fd;
}

KEEP void library_visit(void (*visit)(void)) {
    visit();
    CHECK(close(library_open()) == 0);
}
