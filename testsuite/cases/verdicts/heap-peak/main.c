/* A cache allocates 200 MB in all but never holds more than 2 MB.
   The peak belongs to a function whose 30 MB of temporaries are all freed. */
#include "program.h"

void *cache[20];

KEEP void refresh_cache(int slot) {
    free(cache[slot]);
    CHECK((cache[slot] = malloc(100000)) != NULL);
}

KEEP void sort_everything(void) {
    void *volatile runs[3];
    for (int i = 0; i < 3; i++)
        CHECK((runs[i] = malloc(10000000)) != NULL);
    for (int i = 0; i < 3; i++)
        free(runs[i]);
}

int main(void) {
    for (int round = 0; round < 2000; round++) {
        refresh_cache(round % 20);
        if (round == 1000)
            sort_everything();
    }
    puts("sorted");
    return 0;
}
