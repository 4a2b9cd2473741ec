/* The source of fixtures/format-1-stream.prof.gz and format-1-snapshot.prof.gz. It serves requests,
   takes the snapshot halfway, and meets one long hold later. */
#include "program.h"

#include <fcntl.h>
#include <profplug.h>
#include <pthread.h>
#include <semaphore.h>

enum { REQUESTS = 400, SLOW_REQUEST = 300 };

int library_open(void);

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_held;
void *kept_blocks[3], *scratch;

KEEP void write_back(void) {
    while (__atomic_load_n(&cache_lock.__data.__lock, __ATOMIC_RELAXED) != 2) /* no waiter yet */
        usleep(100);
    CHECK(usleep(100000) == 0);
}

KEEP void *evict(void *unused) {
    pthread_setname_np(pthread_self(), "evictor");
    CHECK(pthread_mutex_lock(&cache_lock) == 0); /* the long hold */
    CHECK(sem_post(&is_held) == 0);
    write_back();
    CHECK(pthread_mutex_unlock(&cache_lock) == 0);
    return unused;
}

KEEP void look_up(void) {
    CHECK(pthread_mutex_lock(&cache_lock) == 0); /* the long wait */
    CHECK(pthread_mutex_unlock(&cache_lock) == 0);
}

KEEP void serve(int request) {
    PROFPLUG_REGION("request");
    profplug_event("served", request, -request);
    profplug_count("rows", 2);
    look_up();
}

static inline __attribute__((always_inline)) int open_inline(void) {
    return open("/dev/null", O_RDONLY); /* inlined */
}

KEEP void descend(int depth) {
    if (depth > 1)
        descend(depth - 1);
    else
        CHECK(open_inline() == 3);
    NO_TAIL_CALL();
}

KEEP void use_library(void) {
    CHECK(library_open() == 4); /* through the library */
}

KEEP int open_last(void) {
    return open("/dev/full", O_RDONLY); /* in tail position */
}

KEEP int hand_over(void) {
    return open_last();
}

KEEP void use_heap(void) {
    for (int i = 0; i < 3; i++)
        CHECK(kept_blocks[i] = malloc(1000));
    CHECK(scratch = malloc(50000));
    free(scratch);
    NO_TAIL_CALL();
}

int main(void) {
    descend(5);
    use_library();
    CHECK(hand_over() == 5);
    use_heap();
    profplug_text("greeting", "h\xc3\xa9llo \"world\"");
    profplug_bytes("packet", "\x00\x01\xfe\xff", 4);
    profplug_event_code(7, 42);

    pthread_t evictor;
    CHECK(sem_init(&is_held, 0, 0) == 0);
    for (int request = 0; request < REQUESTS; request++) {
        if (request == REQUESTS / 2)
            CHECK(profplug_dump("snapshot.prof", "halfway") == 0);
        if (request == SLOW_REQUEST)
            CHECK(pthread_create(&evictor, NULL, evict, NULL) == 0 && sem_wait(&is_held) == 0);
        serve(request);
    }
    CHECK(pthread_join(evictor, NULL) == 0 && close(5) == 0);
    return 0;
}
