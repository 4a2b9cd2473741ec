/* Two transfers take the same two locks in opposite orders. The program hangs until an alarm kills
   it, as a watchdog would. */
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t savings_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t current_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t bad_luck;

static void *save(void *unused) {
    pthread_mutex_lock(&current_lock);
    pthread_barrier_wait(&bad_luck);
    pthread_mutex_lock(&savings_lock);
    pthread_mutex_unlock(&savings_lock);
    pthread_mutex_unlock(&current_lock);
    return unused;
}

static void *spend(void *unused) {
    pthread_mutex_lock(&savings_lock);
    pthread_barrier_wait(&bad_luck);
    pthread_mutex_lock(&current_lock);
    pthread_mutex_unlock(&current_lock);
    pthread_mutex_unlock(&savings_lock);
    return unused;
}

int main(void) {
    pthread_t saver, spender;
    alarm(2);
    pthread_barrier_init(&bad_luck, NULL, 2);
    pthread_create(&saver, NULL, save, NULL);
    pthread_create(&spender, NULL, spend, NULL);
    pthread_join(saver, NULL);
    pthread_join(spender, NULL);
    return 0;
}
