/* A master that starts a worker for each line of its input, and ends the one before. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

enum { NOBODY = 65534 };

/* The line is how many times to lock, and "u" to change the user first. */
KEEP static void work(const char *line) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (strchr(line, 'u'))
        CHECK(setuid(NOBODY) == 0);
    CHECK(open("/dev/null", O_RDONLY) >= 0);
    for (long left = strtol(line, NULL, 10); left > 0; left--)
        CHECK(pthread_mutex_lock(&lock) == 0 && pthread_mutex_unlock(&lock) == 0);
    CHECK(dprintf(STDOUT_FILENO, "did %s", line) > 0);
    for (;;)
        pause();
}

static void end(pid_t worker) {
    CHECK(!worker || (kill(worker, SIGKILL) == 0 && wait(NULL) == worker));
}

int main(void) {
    pid_t worker = 0;
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        end(worker);
        CHECK((worker = fork()) >= 0);
        if (!worker)
            work(line);
    }
    end(worker);
    return 0;
}
