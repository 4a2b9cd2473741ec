/* One thread of a team takes 300 ms, and the other waits for it in libgomp's inline futex. */
#include "program.h"

KEEP void unbalanced_loop(void) {
#pragma omp parallel for num_threads(2) schedule(static)
    for (int i = 0; i < 2; i++)
        CHECK(usleep(i * 300000) == 0);
    NO_TAIL_CALL();
}

int main(void) {
    unbalanced_loop();
    return 0;
}
