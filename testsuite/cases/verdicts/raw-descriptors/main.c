/* Five descriptors are made through syscall, and two are closed: one by close, one through syscall.
   A failed call and one that returns a plain number make none. */
#include "program.h"

#include <sys/syscall.h>

KEEP int make_memory_file(unsigned flags) {
    return syscall(SYS_memfd_create, "scratch", flags);
}

KEEP int make_event(void) {
    return syscall(SYS_eventfd2, 0, 0);
}

KEEP void ask_position(int fd) {
    CHECK(syscall(SYS_lseek, fd, 9L, SEEK_SET) == 9);
}

int main(void) {
    int files[3], events[2];
    for (int i = 0; i < 3; i++)
        CHECK((files[i] = make_memory_file(0)) >= 0);
    for (int i = 0; i < 2; i++)
        CHECK((events[i] = make_event()) >= 0);
    CHECK(make_memory_file(~0u) == -1);
    ask_position(files[0]);
    CHECK(close(files[1]) == 0 && syscall(SYS_close, events[0]) == 0);
    printf("last %d\n", events[1]);
    return 0;
}
