/* Stands in for libc's read, as a coroutine library does: it lets others run first. */
#include <sys/types.h>

void (*yield)(void);

ssize_t read(int fd, void *buffer, size_t size) {
    (void)fd, (void)buffer, (void)size;
    yield();
    return 0;
}
