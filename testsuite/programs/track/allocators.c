/* Each scenario uses declared allocators. The argument names one. */
#include "program.h"

#include <malloc.h>
#include <setjmp.h>

enum { HEADER = 32, TOO_LARGE = 1 << 20 };

static jmp_buf out_of_memory;

static inline void *heap_alloc(size_t size) {
    if (size == TOO_LARGE)
        longjmp(out_of_memory, 1);
    char *header = malloc(HEADER + size);
    return header + HEADER;
}

KEEP static void *heap_array(int count, size_t size) {
    return heap_alloc((size_t)count * size);
}

KEEP static void *heap_grow(void *old, size_t size) {
    if (size == TOO_LARGE)
        return NULL;
    char *header = realloc((char *)old - HEADER, HEADER + size);
    return header + HEADER;
}

static void heap_free(void *block) {
    free((char *)block - HEADER);
}

KEEP static void *rounded_alloc(size_t size) {
    return malloc(size);
}

struct arena {
    size_t used;
    char *bytes;
};

KEEP static void *arena_alloc(struct arena *arena, size_t size) {
    if (!arena->bytes)
        arena->bytes = malloc(4096);
    arena->used += size;
    return arena->bytes + arena->used - size;
}

static void arena_free(struct arena *arena, void *block) {
    (void)arena, (void)block;
}

static void arena_reset(struct arena *arena) {
    arena->used = 0;
}

static void *volatile kept[8];
static struct arena request, session;

KEEP static void *make_array(void) {
    return heap_array(3, 100);
}

KEEP static void fail_to_grow(void) {
    CHECK(!heap_grow(kept[0], TOO_LARGE));
}

KEEP static void grow(void) {
    kept[1] = heap_grow(heap_alloc(50), 700);
}

KEEP static void free_by_pointer(void) {
    void (*volatile release)(void *) = heap_free;
    release(heap_alloc(11));
}

KEEP static void after_jump(void) {
    if (!setjmp(out_of_memory))
        kept[2] = heap_alloc(TOO_LARGE);
    kept[2] = malloc(333);
}

KEEP static void fill_request(void) {
    for (int i = 0; i < 10; i++)
        kept[3] = arena_alloc(&request, 16);
}

/* The only pointer to a block lies in a pool's block, to which there is none. */
KEEP static void fill_session(void) {
    arena_free(&session, arena_alloc(&session, 8));
    *(void **)arena_alloc(&session, 40) = heap_alloc(24);
}

KEEP static void measured(void) {
    kept[4] = rounded_alloc(1);
    printf("%zu\n", malloc_usable_size(kept[4]));
}

KEEP static void sound(void) {
    kept[0] = make_array();
    fail_to_grow();
    grow();
    free_by_pointer();
    after_jump();
    fill_request();
    fill_session();
    arena_reset(&request);
    measured();
    NO_TAIL_CALL();
}

KEEP static void lose(void) {
    for (int i = 0; i < 100; i++)
        kept[0] = heap_alloc(48);
}

KEEP static void many(void) {
    for (int i = 0; i < 200000; i++)
        heap_free(kept[0] = heap_alloc(100));
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    (!strcmp(arguments[1], "sound") ? sound : !strcmp(arguments[1], "lose") ? lose : many)();
    return 0;
}
