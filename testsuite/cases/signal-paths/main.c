/* Each new thread makes tiny calls while a timer's handler recurses twice as deep every time, so
   any record of the stack has to grow in the middle of a call. Later paths must still be right. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/time.h>

enum { THREADS = 32, TICKS = 6 };

static volatile sig_atomic_t ticks;
static sigset_t alarm_only;
static sem_t turn_over, may_end;

KEEP unsigned mix(unsigned x) {
    return x * 2654435761u + 1;
}
KEEP unsigned inner_step(unsigned x) {
    return mix(x) ^ 3;
}
KEEP unsigned step(unsigned x) {
    return inner_step(x) ^ 5;
}
KEEP unsigned descend(unsigned depth) {
    return depth ? mix(descend(depth - 1)) ^ 7 : 0;
}

static void on_alarm(int number) {
    (void)number;
    descend(100u << ticks);
    ticks++;
}

KEEP void open_one(void) {
    CHECK(close(open("/dev/null", O_RDONLY)) == 0);
}

KEEP void take_ticks(void) {
    struct itimerval once = {.it_value = {0, 200}};
    ticks = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        CHECK(setitimer(ITIMER_REAL, &once, NULL) == 0);
        for (unsigned x = 1; ticks == tick;)
            x = step(x);
        open_one();
    }
}

KEEP void *worker(void *arg) {
    CHECK(pthread_sigmask(SIG_UNBLOCK, &alarm_only, NULL) == 0);
    take_ticks();
    CHECK(pthread_sigmask(SIG_BLOCK, &alarm_only, NULL) == 0);
    CHECK(sem_post(&turn_over) == 0 && sem_wait(&may_end) == 0);
    return arg;
}

KEEP int main(void) {
    pthread_t threads[THREADS];
    CHECK(sem_init(&turn_over, 0, 0) == 0 && sem_init(&may_end, 0, 0) == 0);
    CHECK(sigemptyset(&alarm_only) == 0 && sigaddset(&alarm_only, SIGALRM) == 0);
    CHECK(signal(SIGALRM, on_alarm) != SIG_ERR &&
          pthread_sigmask(SIG_BLOCK, &alarm_only, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, worker, NULL) == 0 && sem_wait(&turn_over) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(sem_post(&may_end) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    puts("done");
    return 0;
}
