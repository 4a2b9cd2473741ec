/* Memory that is freed all at once. The shared pool, named by NULL, lasts as long as the command.
   Running out of memory ends the command, so nothing here returns NULL. */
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

/* For loops that would grow without end: rewinding frees all that the shared pool gave out since
   the mark, the growth of older lists and maps included. A mark serves once. */
void *pool_mark(void);
void pool_rewind(void *mark);

#endif
