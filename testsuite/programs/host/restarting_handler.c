/* A library's fork handler starts a worker thread in the child. The handler is older than the
   runtime, since the library's constructor registers it. */
#include "../program.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>

void finish_worker(void);

#ifdef LIBRARY
static pthread_t worker;
static sem_t has_begun, may_end;

KEEP void *work(void *unused) {
    int log = open("/dev/null", O_WRONLY);
    CHECK(sem_post(&has_begun) == 0 && sem_wait(&may_end) == 0);
    CHECK(close(log) == 0 && close(open("/dev/null", O_WRONLY)) == 0);
    return unused;
}

static void start_worker(void) {
    CHECK(sem_init(&has_begun, 0, 0) == 0 && sem_init(&may_end, 0, 0) == 0);
    CHECK(pthread_create(&worker, NULL, work, NULL) == 0 && sem_wait(&has_begun) == 0);
}

void finish_worker(void) {
    CHECK(sem_post(&may_end) == 0 && pthread_join(worker, NULL) == 0);
}

__attribute__((constructor)) static void watch_forks(void) {
    CHECK(pthread_atfork(NULL, NULL, start_worker) == 0);
}
#else
/* The child runs the command in its argument, if there is one, once its worker has ended. */
int main(int argc, char **argv) {
    pid_t child = fork();
    if (child == 0) {
        finish_worker();
        return argc > 1 && system(argv[1]) != 0;
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    printf("%d", child);
}
#endif
