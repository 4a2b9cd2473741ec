/* One leak, one lock and a few calls. Prints "ready", and ends when its input does. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>

static pthread_mutex_t tally_lock = PTHREAD_MUTEX_INITIALIZER;
static int tally;

KEEP static int leak(void) {
    return open("/dev/null", O_RDONLY);
}

KEEP static void count(void) {
    pthread_mutex_lock(&tally_lock);
    tally++;
    pthread_mutex_unlock(&tally_lock);
}

int main(void) {
    int descriptor = leak();
    for (int i = 0; i < 3; i++)
        count();
    printf("ready: descriptor %d, tally %d\n", descriptor, tally);
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return 0;
}
