/* Every thread blocks every signal, and main waits for any of them after working itself. It gets
   only those that were sent, masks and dispositions are as set, and CPU time is still divided. */
#include "program.h"
#include "services/burn.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

KEEP int burn(long ms) {
    burn_us(ms * 1000);
    return 1;
}

KEEP void print_signal_state(const char *who) {
    sigset_t mask, pending;
    struct sigaction action;
    unsigned long blocked = 0, waiting = 0, changed = 0;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigpending(&pending) == 0);
    for (int number = SIGRTMAX; number > 0; number--) {
        blocked = 2 * blocked + (sigismember(&mask, number) == 1);
        waiting = 2 * waiting + (sigismember(&pending, number) == 1);
        changed =
            2 * changed + (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL);
    }
    printf("%s: blocked %lx pending %lx not default %lx\n", who, blocked, waiting, changed);
}

KEEP void *heavy_worker(void *arg) {
    CHECK(burn(480));
    print_signal_state("heavy");
    CHECK(kill(getpid(), SIGUSR1) == 0);
    return arg;
}

KEEP void *light_worker(void *all) {
    CHECK(pthread_sigmask(SIG_SETMASK, all, NULL) == 0 && burn(160));
    return NULL;
}

KEEP void prepare(void) {
    CHECK(burn(160));
}

KEEP int main(void) {
    struct timespec briefly = {0, 20000000};
    pthread_t heavy, light;
    sigset_t all;
    int number;
    CHECK(sigfillset(&all) == 0 && sigprocmask(SIG_BLOCK, &all, NULL) == 0);
    prepare();
    printf("before: %d\n", sigtimedwait(&all, NULL, &briefly));
    CHECK(pthread_create(&heavy, NULL, heavy_worker, NULL) == 0);
    CHECK(pthread_create(&light, NULL, light_worker, &all) == 0);
    CHECK(sigwait(&all, &number) == 0);
    CHECK(pthread_join(heavy, NULL) == 0 && pthread_join(light, NULL) == 0);
    printf("sent: %d\nafter: %d\n", number, sigtimedwait(&all, NULL, &briefly));
    print_signal_state("main");
    return 0;
}
