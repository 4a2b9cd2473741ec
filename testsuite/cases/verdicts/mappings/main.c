/* A hundred pages stay mapped: 50 left of 80 after two partial unmaps, 40 after mremap, and 10 for
   a length just over 9. A mapping that is undone counts nothing, nor does one that malloc makes. */
#include "program.h"

#include <sys/mman.h>
#define MAP(bytes) mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)

static size_t page;
void *large_block;

KEEP void map_and_trim(void) {
    char *start = MAP(80 * page);
    CHECK(start != MAP_FAILED && munmap(start, 10 * page) == 0 &&
          munmap(start + 30 * page, 20 * page) == 0);
}

KEEP void map_and_grow(void) {
    void *start = MAP(15 * page);
    CHECK(start != MAP_FAILED && mremap(start, 15 * page, 40 * page, MREMAP_MAYMOVE) != MAP_FAILED);
}

KEEP void map_odd_size(void) {
    CHECK(MAP(9 * page + 1) != MAP_FAILED);
}

KEEP void map_and_unmap(void) {
    void *start = MAP(500 * page);
    CHECK(start != MAP_FAILED && munmap(start, 500 * page) == 0);
}

KEEP void allocate_large(void) {
    CHECK((large_block = malloc(4 << 20)) != NULL);
}

int main(void) {
    page = sysconf(_SC_PAGESIZE);
    map_and_trim();
    map_and_grow();
    map_odd_size();
    map_and_unmap();
    allocate_large();
    puts("mapped");
    return 0;
}
