/* Four outer and three middle functions with equal frames take turns to reach one opener and one
   locker, always at the same stack depth. Only return addresses tell the twelve paths apart. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

KEEP int opener(void) {
    return close(open("/dev/null", O_RDONLY)) == 0;
}
KEEP int locker(void) {
    return pthread_mutex_lock(&lock) == 0 && pthread_mutex_unlock(&lock) == 0;
}

#define MIDDLE(name)                                                                               \
    KEEP int name(void) {                                                                          \
        return opener() && locker();                                                               \
    }
MIDDLE(red)
MIDDLE(green)
MIDDLE(blue)
static int (*const middles[])(void) = {red, green, blue};

#define OUTER(name)                                                                                \
    KEEP int name(int middle) {                                                                    \
        return middles[middle]() + 1;                                                              \
    }
OUTER(north)
OUTER(east)
OUTER(south)
OUTER(west)
static int (*const outers[])(int) = {north, east, south, west};

/* Path number n, counting from 1, is taken in 10 n of the rounds. */
KEEP int main(void) {
    for (int round = 0; round < 120; round++)
        for (int path = 0; path < 12; path++)
            if (round % 12 <= path)
                CHECK(outers[path / 3](path % 3) == 2);
    puts("done");
    return 0;
}
