/* A child passes one descriptor on with dup2 and another by clearing FD_CLOEXEC.
   The rest are marked close-on-exec or closed first, so nothing reaches the program by accident. */
#include "program.h"

#include <fcntl.h>
#include <sys/wait.h>

KEEP int open_device(int flags) {
    int fd = open("/dev/null", O_RDWR | flags);
    CHECK(fd >= 0);
    return fd;
}

KEEP void become_helper(int moved, int unmarked, int unwanted) {
    CHECK(dup2(moved, 20) == 20 && fcntl(unmarked, F_SETFD, 0) == 0 && close(unwanted) == 0);
    execve("/bin/true", (char *[]){"true", NULL}, (char *[]){NULL});
    _exit(98);
}

int main(void) {
    int moved = open_device(O_CLOEXEC), unmarked = open_device(O_CLOEXEC);
    int unwanted = open_device(0), marked_later = open_device(0), status;
    CHECK(fcntl(marked_later, F_SETFD, FD_CLOEXEC) == 0);
    pid_t child = fork();
    if (child == 0)
        become_helper(moved, unmarked, unwanted);
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(close(moved) == 0 && close(unmarked) == 0 && close(unwanted) == 0 &&
          close(marked_later) == 0);
    printf("status %d\n", status);
    return 0;
}
