/* The program's own malloc takes a lock, and libc and the loader call it too. */
#include "program.h"

#include <pthread.h>

enum { HEADER = 64 };
static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(HEADER) char heap[1 << 22];
static size_t used;

KEEP static void *take(size_t size) {
    pthread_mutex_lock(&heap_lock);
    char *block = heap + used + HEADER;
    used += (size + 2 * HEADER - 1) / HEADER * HEADER;
    pthread_mutex_unlock(&heap_lock);
    CHECK(used < sizeof heap);
    ((size_t *)block)[-1] = size;
    return block;
}

void *malloc(size_t size) {
    return take(size);
}

void *calloc(size_t count, size_t size) {
    return take(count * size);
}

void *realloc(void *old, size_t size) {
    size_t kept = old ? ((size_t *)old)[-1] : 0;
    return memcpy(take(size), old ? old : "", kept < size ? kept : size);
}

void free(void *block) {
    CHECK(!block || (size_t)((char *)block - heap) < sizeof heap);
}

KEEP void *work(void *unused) {
    CHECK(fclose(fopen("/dev/null", "r")) == 0);
    return unused;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    work(NULL);
    puts("done");
    return 0;
}
