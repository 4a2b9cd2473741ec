/* A static inline spin lock is declared in a track file. It is taken 100 times with no rival and
   once by a try; then it is held for 100 ms while another thread tries, fails and spins. */
#include "program.h"

#include <pthread.h>
#include <stdatomic.h>

struct spin {
    atomic_int taken;
};

static inline void spin_lock(struct spin *spin) {
    while (atomic_exchange(&spin->taken, 1)) {
    }
}

static inline int spin_try(struct spin *spin) {
    return !atomic_exchange(&spin->taken, 1);
}

static inline void spin_unlock(struct spin *spin) {
    atomic_store(&spin->taken, 0);
}

struct spin queue_spin;
static atomic_int arrived;
static int items;

KEEP void push_item(void) {
    spin_lock(&queue_spin);
    items++;
    spin_unlock(&queue_spin);
}

KEEP int peek_queue(void) {
    if (!spin_try(&queue_spin))
        return -1;
    int seen = items;
    spin_unlock(&queue_spin);
    return seen;
}

KEEP void *latecomer(void *arg) {
    CHECK(peek_queue() == -1);
    arrived = 1;
    push_item();
    return arg;
}

KEEP void reorder_queue(pthread_t *rival) {
    spin_lock(&queue_spin);
    CHECK(pthread_create(rival, NULL, latecomer, NULL) == 0);
    while (!arrived)
        usleep(1000);
    usleep(100000);
    spin_unlock(&queue_spin);
}

int main(void) {
    pthread_t rival;
    for (int i = 0; i < 100; i++)
        push_item();
    CHECK(peek_queue() == 100);
    reorder_queue(&rival);
    CHECK(pthread_join(rival, NULL) == 0);
    printf("items %d\n", items);
    return 0;
}
