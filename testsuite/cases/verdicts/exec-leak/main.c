/* A forked child starts another program, which inherits a descriptor that nobody meant it to have.
   A second descriptor has O_CLOEXEC. The parent closes both in the end. */
#include "program.h"

#include <fcntl.h>
#include <sys/wait.h>

KEEP int open_log(void) {
    int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    CHECK(fd >= 0);
    return fd;
}

KEEP int open_key_file(void) {
    int fd = open("/dev/zero", O_RDONLY);
    CHECK(fd >= 0);
    return fd;
}

KEEP void run_hook(void) {
    int status;
    pid_t child = fork();
    if (child == 0) {
        execve("/bin/true", (char *[]){"true", NULL}, (char *[]){NULL});
        _exit(98);
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    printf("status %d\n", status);
}

int main(void) {
    int log = open_log(), key = open_key_file();
    run_hook();
    CHECK(close(key) == 0 && close(log) == 0);
    return 0;
}
