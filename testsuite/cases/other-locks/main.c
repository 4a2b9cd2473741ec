/* Three readers hold a rwlock together without waiting, and a write attempt fails meanwhile.
   The same threads then share a spinlock. */
#include "program.h"

#include <pthread.h>

pthread_rwlock_t table_rwlock = PTHREAD_RWLOCK_INITIALIZER;
pthread_spinlock_t count_spin;
static pthread_barrier_t step;
static int count;

KEEP void bump(void) {
    CHECK(pthread_spin_lock(&count_spin) == 0);
    count++;
    CHECK(pthread_spin_unlock(&count_spin) == 0);
}

KEEP void *reader(void *arg) {
    CHECK(pthread_rwlock_rdlock(&table_rwlock) == 0);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    CHECK(pthread_rwlock_unlock(&table_rwlock) == 0);
    for (int i = 0; i < 200; i++)
        bump();
    return arg;
}

int main(void) {
    pthread_t threads[3];
    CHECK(pthread_spin_init(&count_spin, PTHREAD_PROCESS_PRIVATE) == 0);
    CHECK(pthread_barrier_init(&step, NULL, 4) == 0);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&threads[i], NULL, reader, NULL) == 0);
    pthread_barrier_wait(&step);
    printf("writer refused %d\n", pthread_rwlock_trywrlock(&table_rwlock) == EBUSY);
    pthread_barrier_wait(&step);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(pthread_rwlock_wrlock(&table_rwlock) == 0);
    printf("count %d\n", count);
    CHECK(pthread_rwlock_unlock(&table_rwlock) == 0);
    return 0;
}
