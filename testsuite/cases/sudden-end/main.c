/* A child leaves by _exit and the parent kills itself with SIGKILL, so no exit code runs in
   either. Everything counted up to then must be there. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

pthread_mutex_t work_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP void work(void) {
    CHECK(pthread_mutex_lock(&work_lock) == 0 && pthread_mutex_unlock(&work_lock) == 0);
}

KEEP void leak(void) {
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

KEEP void finish(int killed) {
    if (!killed)
        _exit(4);
    CHECK(kill(getpid(), SIGKILL) == 0);
}

KEEP int main(void) {
    int status;
    pid_t pid = fork();
    CHECK(pid >= 0);
    for (int i = 0; i < (pid ? 777 : 123); i++)
        work();
    leak();
    if (pid) {
        CHECK(waitpid(pid, &status, 0) == pid);
        printf("child status %d\n", WEXITSTATUS(status));
        fflush(stdout);
    }
    finish(pid != 0);
    return 1;
}
