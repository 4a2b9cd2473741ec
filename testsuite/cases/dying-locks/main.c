/* The last user of an object unmaps it, lock and all, while others may still be in their unlock. */
#include "program.h"

#include <pthread.h>
#include <sys/mman.h>

enum { USERS = 3, OBJECTS = 1000 };

static struct object {
    pthread_mutex_t lock;
    int users;
} * objects[OBJECTS];
static pthread_barrier_t together;

KEEP void release(struct object *object) {
    CHECK(pthread_mutex_lock(&object->lock) == 0);
    int is_last = --object->users == 0;
    CHECK(pthread_mutex_unlock(&object->lock) == 0);
    if (is_last)
        CHECK(pthread_mutex_destroy(&object->lock) == 0 && munmap(object, sizeof *object) == 0);
}

KEEP void *user(void *unused) {
    for (int i = 0; i < OBJECTS; i++) {
        if (i % 10 == 0)
            pthread_barrier_wait(&together);
        release(objects[i]);
    }
    return unused;
}

int main(void) {
    pthread_t threads[USERS];
    for (int i = 0; i < OBJECTS; i++) {
        objects[i] = mmap(NULL, sizeof *objects[i], PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        objects[i]->users = USERS;
    }
    CHECK(pthread_barrier_init(&together, NULL, USERS) == 0);
    for (int i = 0; i < USERS; i++)
        CHECK(pthread_create(&threads[i], NULL, user, NULL) == 0);
    for (int i = 0; i < USERS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}
