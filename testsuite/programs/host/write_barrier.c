/* Like an incremental garbage collector, this protects its heap and learns of writes by their
   faults. The first write to each lock's page comes in a lock call. */
#include "program.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

struct heap {
    pthread_mutex_t mutex, held;
    pthread_rwlock_t rwlock;
};

static struct heap *heap;
static volatile int faults;

static void unprotect(int number) {
    (void)number;
    faults++;
    mprotect(heap, sizeof *heap, PROT_READ | PROT_WRITE);
}

static void protect(void) {
    CHECK(mprotect(heap, sizeof *heap, PROT_READ) == 0);
}

int main(void) {
    heap = mmap(NULL, sizeof *heap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, unprotect);
    protect();
    CHECK(pthread_mutex_lock(&heap->mutex) == 0 && pthread_mutex_unlock(&heap->mutex) == 0);
    protect();
    CHECK(pthread_rwlock_rdlock(&heap->rwlock) == 0 && pthread_rwlock_unlock(&heap->rwlock) == 0);

    /* Under lock:contended, a wait is what gives a held lock its record. */
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    CHECK(pthread_mutex_lock(&heap->held) == 0 && pthread_mutex_lock(&heap->mutex) == 0);
    CHECK(pthread_cond_timedwait(&condition, &heap->mutex, &(struct timespec){0}) == ETIMEDOUT);
    CHECK(pthread_mutex_unlock(&heap->mutex) == 0);
    protect();
    CHECK(pthread_mutex_unlock(&heap->held) == 0);
    CHECK(faults == 3);
    return 0;
}
