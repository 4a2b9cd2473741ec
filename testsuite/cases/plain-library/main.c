/* An uninstrumented library opens descriptors that are closed here. They belong to the
   function that called it, and closing a number it has reused is no double close. */
#include "program.h"

#include <fcntl.h>

int plain_open(void);
void plain_pipe(int ends[2], void (*notify)(int));

static int notified;

KEEP void own_round(void) {
    int fd = open("/dev/null", O_RDONLY);
    CHECK(fd >= 0 && close(fd) == 0);
}

KEEP void borrowed_round(void) {
    int fd = plain_open();
    CHECK(fd >= 0 && close(fd) == 0);
}

KEEP void on_end(int fd) {
    notified += fd >= 0;
}

KEEP void borrow_pipe(void) {
    int ends[2];
    plain_pipe(ends, on_end);
    CHECK(close(ends[0]) == 0);
}

KEEP int main(void) {
    own_round();
    for (int i = 0; i < 3; i++)
        borrowed_round();
    borrow_pipe();
    printf("notified %d\n", notified);
    return 0;
}
