/* A child leaves by _exit and the parent kills itself with SIGKILL, so no exit code runs in
   either. Everything counted up to then must be there. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#define CHECK(x)                                                                                   \
    do {                                                                                           \
        if (!(x))                                                                                  \
            exit(99);                                                                              \
    } while (0)

pthread_mutex_t work_lock = PTHREAD_MUTEX_INITIALIZER;

__attribute__((noipa)) void work(void) {
    CHECK(pthread_mutex_lock(&work_lock) == 0 && pthread_mutex_unlock(&work_lock) == 0);
}

__attribute__((noipa)) void leak(void) {
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

__attribute__((noipa)) void finish(int killed) {
    if (!killed)
        _exit(4);
    CHECK(kill(getpid(), SIGKILL) == 0);
}

__attribute__((noipa)) int main(void) {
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
