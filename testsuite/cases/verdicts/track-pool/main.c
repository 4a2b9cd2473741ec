/* A declared pool takes each block from malloc, with a 64-byte header in front.
   Its blocks count once, at the size asked for; the program's own malloc still counts. */
#include "program.h"

#define HEADER 64

struct pool {
    int blocks;
};

KEEP void *pool_alloc(struct pool *pool, size_t size) {
    char *raw = malloc(HEADER + size);
    CHECK(raw != NULL);
    pool->blocks++;
    return raw + HEADER;
}

KEEP void *pool_grow(struct pool *pool, void *old, size_t size) {
    char *raw = realloc((char *)old - HEADER, HEADER + size);
    CHECK(raw != NULL && pool->blocks > 0);
    return raw + HEADER;
}

KEEP void pool_free(struct pool *pool, void *block) {
    pool->blocks--;
    free((char *)block - HEADER);
}

struct pool request_pool;
void *names[10], *text, *ordinary;

KEEP void read_names(void) {
    for (int i = 0; i < 10; i++)
        names[i] = pool_alloc(&request_pool, 100);
}

KEEP void drop_names(void) {
    for (int i = 0; i < 7; i++)
        pool_free(&request_pool, names[i]);
}

KEEP void start_text(void) {
    text = pool_alloc(&request_pool, 50);
}

KEEP void extend_text(void) {
    text = pool_grow(&request_pool, text, 700);
}

KEEP void use_malloc(void) {
    ordinary = malloc(333);
}

int main(void) {
    read_names();
    drop_names();
    start_text();
    extend_text();
    use_malloc();
    printf("blocks %d\n", request_pool.blocks);
    return 0;
}
