/* errno from a failed call survives function exits, successful calls leave errno alone,
   and descriptors get the lowest free numbers. The opens are deliberately tail calls. */
#include "program.h"

#include <fcntl.h>
#include <pthread.h>

pthread_mutex_t quiet_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP int open_path(const char *path) {
    return open(path, O_RDONLY);
}
KEEP int read_errno(void) {
    return errno;
}

KEEP int lock_round(void) {
    CHECK(pthread_mutex_lock(&quiet_lock) == 0);
    CHECK(pthread_mutex_unlock(&quiet_lock) == 0);
    return errno;
}

int main(void) {
    int at_start = errno;
    int missing = open_path("no-such-file");
    int why = read_errno();
    errno = 1234;
    int first = open_path("/dev/null");
    int second = open_path("/dev/null");
    int after_open = errno;
    CHECK(close(first) == 0);
    int after_close = errno;
    int after_lock = lock_round();
    int third = open_path("/dev/null");
    printf("start %d, missing %d errno %d\n", at_start, missing, why);
    printf("errno %d %d %d\n", after_open, after_close, after_lock);
    printf("numbers %d %d %d\n", first, second, third);
    CHECK(close(second) == 0);
    return 0;
}
