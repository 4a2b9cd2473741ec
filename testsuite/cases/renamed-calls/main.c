/* With _FORTIFY_SOURCE, open and openat are inline functions that pick __open_2, __openat_2
   or an alias, depending on whether the flags are known when compiling. */
#include "program.h"

#include <fcntl.h>

KEEP int run_time_flags(int flags) {
    int fd = open("/dev/null", flags);
    CHECK(fd >= 0);
    return fd;
}

KEEP int run_time_flags_at(int flags) {
    int fd = openat(AT_FDCWD, ".", flags);
    CHECK(fd >= 0);
    return fd;
}

KEEP int fixed_flags(void) {
    int fd = open("fortified.dat", O_WRONLY | O_CREAT, 0600);
    CHECK(fd >= 0 && unlink("fortified.dat") == 0);
    return fd;
}

int main(void) {
    for (int i = 0; i < 4; i++) {
        int a = run_time_flags(i & 1 ? O_RDONLY : O_WRONLY);
        int b = run_time_flags_at(O_RDONLY | O_DIRECTORY);
        int c = fixed_flags();
        printf("%d %d %d\n", a, b, c);
        CHECK(i < 1 || close(a) == 0);
        CHECK(i < 2 || close(b) == 0);
        CHECK(i < 3 || close(c) == 0);
    }
    return 0;
}
