/* sandboxed kill|zero NUMBER: forbids one system call while another thread works, and then
   does a little of everything. sandboxed strict: enters seccomp's strict mode. */
#include "filter.h"

#include <pthread.h>
#include <sys/wait.h>

static volatile int has_worked;

KEEP void work(void) {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    CHECK(pthread_mutex_lock(&lock) == 0 && pthread_mutex_unlock(&lock) == 0);
    void *volatile block = malloc(100);
    free(block);
}

/* It makes no call of its own under the filter, and ends with the process. */
KEEP void *keep_working(void *unused) {
    for (;; has_worked = 1)
        work();
    return unused;
}

KEEP void before(void) {
    CHECK(dup(0) >= 0);
}

KEEP void after(void) {
    CHECK(dup(0) >= 0);
    for (int i = 0; i < 2000; i++)
        work();
}

int main(int argc, char **argv) {
    before();
    if (argc == 2) {
        CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0 || errno == EINVAL);
        if (errno == EINVAL)
            return STATUS_DENIED; /* there is a filter already */
        work();
        syscall(SYS_exit, write(1, "done\n", 5) != 5);
    }
    pthread_t thread;
    CHECK(argc == 3 && pthread_create(&thread, NULL, keep_working, NULL) == 0);
    while (!has_worked)
        usleep(100);
    unsigned action = argv[1][0] == 'k' ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO;
    struct sock_filter code[] = {LOAD(nr), IF_EQUAL(atoi(argv[2])), RETURN(action),
                                 RETURN(SECCOMP_RET_ALLOW)};
    install(code, sizeof code / sizeof *code);
    after();
    int status = 0;
    if (fork() == 0) {
        after();
        _exit(0);
    }
    wait(&status);
    return status != 0;
}
