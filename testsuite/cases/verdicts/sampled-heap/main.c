/* One function allocates 3 GB, mostly in small blocks, and another 1 GB, mostly in large ones.
   Each block is freed at once. A sample must give both totals within 15%. */
#include "program.h"

void *volatile block;

static inline void use(size_t bytes) {
    CHECK((block = malloc(bytes)) != NULL);
    free(block);
}

KEEP void parse_requests(void) {
    for (int i = 0; i < 2700000; i++)
        use(1000);
    for (int i = 0; i < 100; i++)
        use(3000000);
}

KEEP void render_images(void) {
    for (int i = 0; i < 450; i++)
        use(2000000);
    for (int i = 0; i < 1000000; i++)
        use(100);
}

int main(void) {
    parse_requests();
    render_images();
    puts("done");
    return 0;
}
