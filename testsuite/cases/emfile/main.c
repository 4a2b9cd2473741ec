/* Opens files until EMFILE under a limit of 32 and exits with the table still full.
   Failed opens do not count, and the program gets all 29 free numbers. */
#include "program.h"

#include <fcntl.h>
#include <sys/resource.h>

KEEP int grab(void) {
    int fd = open("/dev/null", O_RDONLY);
    CHECK(fd >= 0 || errno == EMFILE);
    return fd;
}

int main(void) {
    struct rlimit limit = {32, 32};
    int opened = 0, refused = 0;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    for (int i = 0; i < 40; i++) {
        if (grab() >= 0)
            opened++;
        else
            refused++;
    }
    printf("opened %d refused %d\n", opened, refused);
    return 0;
}
