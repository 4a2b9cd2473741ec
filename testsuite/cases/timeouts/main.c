/* A timer's handler jumps out of whatever is running, which is often a probe. */
#include "program.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

static pthread_mutex_t recovery_lock = PTHREAD_MUTEX_INITIALIZER;
static sigjmp_buf timed_out;

KEEP void on_alarm(int number) {
    siglongjmp(timed_out, number);
}

KEEP void leaf(void) {
    NO_TAIL_CALL();
}

KEEP void branch(void) {
    leaf();
    leaf();
    NO_TAIL_CALL();
}

KEEP void recover(void) {
    CHECK(pthread_mutex_lock(&recovery_lock) == 0 && close(dup(STDIN_FILENO)) == 0);
    CHECK(pthread_mutex_unlock(&recovery_lock) == 0);
}

KEEP void attempt(void) {
    if (!sigsetjmp(timed_out, 1)) {
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 40}}, NULL);
        for (;;)
            branch();
    }
    recover();
    NO_TAIL_CALL();
}

int main(void) {
    signal(SIGALRM, on_alarm);
    for (int i = 0; i < 1000; i++)
        attempt();
    return 0;
}
