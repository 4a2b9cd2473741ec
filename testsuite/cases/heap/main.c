/* Requested bytes through malloc, calloc, realloc, strdup and the aligned allocators.
   A failed request counts nothing, and one block is freed in an uninstrumented library. */
#include "program.h"

#include <stdint.h>

void plain_free(void *block);
void *blocks[4], *grown, *aligned[2];
char *names[2];

KEEP void allocate(void) {
    for (int i = 0; i < 3; i++)
        CHECK((blocks[i] = malloc(100)) != NULL);
    CHECK((blocks[3] = calloc(7, 11)) != NULL);
}

KEEP void begin(void) {
    CHECK((grown = malloc(10)) != NULL);
}
KEEP void grow(size_t size) {
    CHECK((grown = realloc(grown, size)) != NULL);
}
KEEP void too_big(size_t size) {
    CHECK(realloc(grown, size) == NULL);
}

KEEP void copy_names(const char *text) {
    CHECK((names[0] = strdup(text)) && (names[1] = strndup(text, 4)));
}

KEEP void align(void) {
    CHECK((aligned[0] = aligned_alloc(256, 512)) != NULL);
    CHECK(posix_memalign(&aligned[1], 4096, 1000) == 0);
}

int main(void) {
    allocate();
    begin();
    grow(1000);
    grow(300000);
    grow(50);
    too_big(PTRDIFF_MAX);
    copy_names("descriptor");
    align();
    printf("%s %s\n", names[0], names[1]);
    printf("%d %d\n", (int)((uintptr_t)aligned[0] % 256), (int)((uintptr_t)aligned[1] % 4096));
    free(blocks[0]);
    plain_free(blocks[1]);
    free(names[1]);
    free(aligned[0]);
    return 0;
}
