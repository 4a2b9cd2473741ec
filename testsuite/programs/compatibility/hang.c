/* The source of fixtures/format-1-killed.prof.gz: two threads deadlock, and the process is killed.
 */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold;

KEEP void transfer(void) {
    CHECK(pthread_mutex_lock(&accounts) == 0); /* transfer holds */
    pthread_barrier_wait(&both_hold);
    CHECK(pthread_mutex_lock(&journal) == 0); /* transfer waits */
}

KEEP void audit(void) {
    CHECK(pthread_mutex_lock(&journal) == 0); /* audit holds */
    pthread_barrier_wait(&both_hold);
    CHECK(pthread_mutex_lock(&accounts) == 0); /* audit waits */
}

KEEP void *teller(void *unused) {
    pthread_setname_np(pthread_self(), "teller");
    transfer();
    return unused;
}

KEEP void *auditor(void *unused) {
    pthread_setname_np(pthread_self(), "auditor");
    audit();
    return unused;
}

static int is_awaited(pthread_mutex_t *lock) {
    return __atomic_load_n(&lock->__data.__lock, __ATOMIC_RELAXED) == 2;
}

KEEP void watch(void) {
    while (!is_awaited(&accounts) || !is_awaited(&journal))
        usleep(1000);
    usleep(50000);
    CHECK(raise(SIGKILL) == 0);
}

int main(void) {
    pthread_t thread;
    CHECK(open("/dev/zero", O_RDONLY) == 3);
    CHECK(pthread_barrier_init(&both_hold, NULL, 2) == 0);
    CHECK(pthread_create(&thread, NULL, teller, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, auditor, NULL) == 0);
    watch();
    return 0;
}
