/* Every function on the path is called from two lines, and only one of those leaks. Each frame
   of the open descriptor, the inlined helper's too, has the line of the call that led to it. */
#include "program.h"

#include <fcntl.h>

KEEP void open_file(int keep) {
    int fd = open("/dev/null", O_RDONLY);
    CHECK(fd >= 0 && (keep || close(fd) == 0));
}

static inline __attribute__((always_inline)) void open_pair(int keep) {
    open_file(0);
    open_file(keep);
    puts("pair");
}

KEEP int load_settings(int keep) {
    open_pair(0);
    open_pair(keep);
    return 1;
}

KEEP int main(void) {
    int loaded = load_settings(0);
    loaded += load_settings(1);
    loaded += load_settings(0);
    printf("loaded %d\n", loaded);
    return 0;
}
