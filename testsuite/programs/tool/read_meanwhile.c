/* Opens five descriptors, and fifty more once a reader opens its executable to look up names. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

static __attribute__((noipa)) void leak(int watch, const char *executable) {
    for (volatile int opened = 1; opened <= 55 && open("/dev/null", O_RDONLY) >= 0; opened++) {
        if (opened != 5)
            continue;
        inotify_add_watch(watch, executable, IN_OPEN);
        puts("ready");
        fflush(stdout);
        poll(&(struct pollfd){watch, POLLIN, 0}, 1, -1);
    }
}

int main(int count, char **arguments) {
    /* A path through libc keeps the reader busy for longer. */
    if (count != 1 || !fopen("/dev/null", "r"))
        return 1;
    leak(inotify_init(), arguments[0]);
    pause();
}
