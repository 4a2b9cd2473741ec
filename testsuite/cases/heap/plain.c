/* Frees what it is handed. */
#include <stdlib.h>

void plain_free(void *block) {
    free(block);
}
