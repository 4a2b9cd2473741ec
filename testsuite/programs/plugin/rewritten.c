/* Calls of every shape that the plugin rewrites, and some that it must leave. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>

#pragma weak dup2

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int cleanups;

static KEEP int connect(int value) {
    return value + 1;
}

static void clean_up(int *unused) {
    (void)unused;
    cleanups++;
}

/* With -fexceptions, the cleanup runs only if the rewritten call kept its exception edge. */
static void *is_cancelled(void *unused) {
    __attribute__((cleanup(clean_up))) int guard = 0;
    pthread_cancel(pthread_self());
    close(-1);
    return unused;
}

int main(void) {
    int fd = open("made", O_WRONLY | O_CREAT, 0600);
    CHECK(fd >= 0 && fcntl(fd, F_DUPFD, 40) == 40 && dup2(fd, 41) == 41 && !close(fd));
    CHECK(!pthread_mutex_lock(&mutex) && pthread_mutex_trylock(&mutex) == EBUSY);
    CHECK(connect(1) == 2);
    void *volatile block = malloc(1);
    free(block);

    int status = 0;
    pid_t child = vfork();
    if (!child)
        _exit(7);
    CHECK(waitpid(child, &status, 0) == child);

    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, is_cancelled, NULL) && !pthread_join(thread, NULL));
    printf("status %d, cleanups %d\n", WEXITSTATUS(status), cleanups);
    return 0;
}
