/* open, dup and close are reached only through pointers in a static table.
   The stored pointers still compare equal to the functions' addresses. */
#include "program.h"

#include <fcntl.h>

struct file_ops {
    int (*open)(const char *, int, ...);
    int (*copy)(int);
    int (*close)(int);
};

static const struct file_ops system_ops = {open, dup, close};

KEEP int open_via(const struct file_ops *ops) {
    int fd = ops->open("/dev/null", O_RDONLY);
    CHECK(fd >= 0);
    return fd;
}

KEEP void copy_via(const struct file_ops *ops, int fd) {
    CHECK(ops->copy(fd) >= 0);
}
KEEP void close_via(const struct file_ops *ops, int fd) {
    CHECK(ops->close(fd) == 0);
}
KEEP int is_system(const struct file_ops *ops) {
    return ops->open == open && ops->close == close;
}

int main(void) {
    for (int i = 0; i < 6; i++) {
        int fd = open_via(&system_ops);
        if (i % 3 == 0)
            copy_via(&system_ops, fd);
        if (i != 4)
            close_via(&system_ops, fd);
    }
    printf("system table %d\n", is_system(&system_ops));
    return 0;
}
