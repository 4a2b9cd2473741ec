#include <stdlib.h>

void **early_block;

__attribute__((constructor)) static void allocate_early(void) {
    early_block = calloc(4, sizeof *early_block);
}
