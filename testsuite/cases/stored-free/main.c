/* A library's constructor stored a pointer to free on the heap, before anything was recorded.
   Blocks that are released through it are no leak; the one that is kept is. */
#include "program.h"

enum { BLOCKS = 10 };

void plain_release(void *block);

void *kept, *blocks[BLOCKS];

KEEP void make_released(int i) {
    CHECK(blocks[i] = malloc(1000));
}
KEEP void make_kept(void) {
    CHECK(kept = malloc(72));
}

KEEP int main(void) {
    puts("start");
    make_kept();
    for (int i = 0; i < BLOCKS; i++)
        make_released(i);
    for (int i = 0; i < BLOCKS; i++)
        plain_release(blocks[i]);
    return 0;
}
