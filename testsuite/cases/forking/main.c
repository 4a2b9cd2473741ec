/* A daemon forks twice, changes directory, blindly closes every descriptor and reopens 0, 1 and 2.
   It must still be recorded; the first process waits for both descendants. */
#include "program.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

KEEP int serve(int request) {
    return request % 3;
}

KEEP void close_everything(void) {
    for (int fd = 0; fd < 1024; fd++)
        close(fd);
}

KEEP void reopen_standard(void) {
    CHECK(open("/dev/null", O_RDWR) == 0 && dup(0) == 1 && dup(0) == 2);
}

KEEP void daemonize(void) {
    CHECK(setsid() >= 0);
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid > 0)
        exit(0);
    close_everything();
    reopen_standard();
    CHECK(chdir("/") == 0);
}

KEEP int main(void) {
    int status, sum = 0, children = 0;
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid == 0) {
        daemonize();
        for (int i = 0; i < 30; i++)
            sum += serve(i);
        return sum;
    }
    for (; wait(&status) > 0; children++)
        sum += WIFEXITED(status) ? WEXITSTATUS(status) : 1000;
    printf("children %d sum %d\n", children, sum);
    return 0;
}
