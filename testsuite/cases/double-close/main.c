/* An error path closes a descriptor that the caller then closes again. */
#include "program.h"

#include <fcntl.h>

KEEP int open_input(void) {
    int fd = open("/dev/null", O_RDONLY);
    CHECK(fd >= 0);
    return fd;
}

KEEP int read_header(int fd) {
    char header[4];
    if (read(fd, header, sizeof header) == sizeof header)
        return 0;
    close(fd);
    return -1;
}

int main(void) {
    int kept = open_input(), fd = open_input();
    int parsed = read_header(fd);
    int closed = close(fd), why = errno;
    printf("kept %d parsed %d closed %d EBADF %d\n", kept, parsed, closed, why == EBADF);
    return 0;
}
