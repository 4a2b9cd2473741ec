/* Leaks nothing, but looks as if it might: one line opens a pool that grows once, and bursts of
   descriptors that are closed again. */
#include <fcntl.h>
#include <unistd.h>

enum { POOL = 100, BURST = 50, GROWS_AT = 16, SECONDS = 120 };

int main(void) {
    int open_ones[2 * POOL + BURST], count = 0;
    for (int second = 0; second < SECONDS; second++) {
        int pool = second < GROWS_AT ? POOL : 2 * POOL;
        while (count < pool + BURST)
            open_ones[count++] = open("/dev/null", O_RDONLY);
        usleep(300000);
        while (count > pool)
            close(open_ones[--count]);
        usleep(700000);
    }
    return 0;
}
