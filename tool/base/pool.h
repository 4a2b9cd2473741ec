/* A pool (an arena) is memory that is freed all at once. NULL stands for the shared pool, which
   lasts as long as the command. Running out of memory ends the command, so nothing here returns
   NULL. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <string.h>

struct objalloc;

struct objalloc *pool_create(void);
void pool_destroy(struct objalloc *pool);

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *pool_alloc(struct objalloc *pool, size_t size);
/* Zeroes a block and returns it. A large one then takes no memory until it is written again. */
void *pool_clear(void *memory, size_t size);
#define NEW(type) ((type *)pool_alloc(NULL, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)pool_alloc(NULL, sizeof(type) * (count)))
/* A pointer to a copy of a variable, in the shared pool. */
#define POOL_COPY(variable) ((__typeof__(variable) *)pool_copy(&(variable), sizeof(variable)))

static inline void *pool_copy(const void *bytes, size_t size) {
    return memcpy(pool_alloc(NULL, size), bytes, size);
}

/* Rewinding frees everything that the shared pool has given out since the mark, so that a long loop
   does not use more and more memory. That includes any growth of older lists and maps. Each mark
   may be rewound to only once. */
void *pool_mark(void);
void pool_rewind(void *mark);

#endif
