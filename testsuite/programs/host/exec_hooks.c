/* The library stands in for some of the exec calls, and refuses them. */
#include "program.h"

#ifdef LIBRARY
int execve(const char *path, char *const arguments[], char *const environment[]) {
    (void)path;
    (void)arguments;
    (void)environment;
    errno = EPERM;
    return -1;
}

int execlp(const char *file, const char *first, ...) {
    (void)file;
    (void)first;
    errno = EPERM;
    return -1;
}
#else
int main(void) {
    CHECK(execlp("./missing", "missing", NULL) == -1 && errno == EPERM);
    CHECK(execve("./missing", (char *[]){"missing", NULL}, environ) == -1 && errno == EPERM);
    CHECK(execle("./missing", "missing", NULL, environ) == -1 && errno == ENOENT);
    return 0;
}
#endif
