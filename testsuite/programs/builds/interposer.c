/* Stands between a program and libc, as fakeroot does. */
#include <dlfcn.h>
#include <stdio.h>

int open(const char *path, int flags, int mode) {
    printf("open %s\n", path);
    return ((int (*)(const char *, int, int))dlsym(RTLD_NEXT, "open"))(path, flags, mode);
}

int dup(int fd) {
    printf("dup %d\n", fd);
    return ((int (*)(int))dlsym(RTLD_NEXT, "dup"))(fd);
}
