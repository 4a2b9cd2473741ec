/* Signals arrive inside wrapped calls, and their handler makes wrapped calls too. */
#include "program.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

static pthread_mutex_t main_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t handler_lock = PTHREAD_MUTEX_INITIALIZER;
static volatile sig_atomic_t signals_left = 2000;

KEEP void in_handler(void) {
    CHECK(pthread_mutex_lock(&handler_lock) == 0 && close(dup(STDIN_FILENO)) == 0);
    CHECK(pthread_mutex_unlock(&handler_lock) == 0);
    signals_left--;
}

static void on_alarm(int number) {
    if (number == SIGALRM && signals_left)
        in_handler();
}

KEEP void work(void) {
    for (int i = 0; i < 20; i++) {
        CHECK(pthread_mutex_lock(&main_lock) == 0 && pthread_mutex_unlock(&main_lock) == 0);
        void *volatile block = malloc(32);
        free(block);
    }
    CHECK(close(dup(STDIN_FILENO)) == 0);
}

int main(void) {
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 60}, {0, 60}}, NULL);
    while (signals_left)
        work();
    return 0;
}
