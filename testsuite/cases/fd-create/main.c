/* Descriptors made by openat, creat, mkstemp, pipe2, dup3, fcntl, eventfd and epoll.
   fcntl commands that return a number but no descriptor must not count. */
#include "program.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

static int files[3], ends[2], copies[3], events[2];

KEEP void make_files(void) {
    char name[] = "scratch-XXXXXX";
    CHECK((files[0] = creat("made.txt", 0600)) >= 0);
    CHECK((files[1] = openat(AT_FDCWD, "made.txt", O_RDONLY)) >= 0);
    CHECK((files[2] = mkstemp(name)) >= 0);
    CHECK(unlink(name) == 0 && unlink("made.txt") == 0);
}

KEEP void make_pipe(void) {
    CHECK(pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0);
}

KEEP void make_copies(void) {
    CHECK((copies[0] = dup3(ends[0], 40, O_CLOEXEC)) == 40);
    CHECK((copies[1] = fcntl(ends[1], F_DUPFD, 50)) == 50);
    CHECK((copies[2] = fcntl(ends[1], F_DUPFD_CLOEXEC, 50)) == 51);
}

KEEP void query_only(void) {
    printf("cloexec %d %d\n", fcntl(copies[1], F_GETFD), fcntl(copies[2], F_GETFD));
    printf("nonblocking %d\n", (fcntl(ends[0], F_GETFL) & O_NONBLOCK) != 0);
}

KEEP void make_events(void) {
    struct epoll_event ev = {.events = EPOLLIN};
    CHECK((events[0] = eventfd(1, 0)) >= 0);
    CHECK((events[1] = epoll_create1(0)) >= 0);
    CHECK(epoll_ctl(events[1], EPOLL_CTL_ADD, events[0], &ev) == 0);
    printf("ready %d\n", epoll_wait(events[1], &ev, 1, 0));
}

int main(void) {
    make_files();
    make_pipe();
    make_copies();
    query_only();
    make_events();
    CHECK(close(files[0]) == 0 && close(files[1]) == 0 && close(ends[0]) == 0);
    CHECK(close(copies[0]) == 0 && close(events[0]) == 0 && close(events[1]) == 0);
    return 0;
}
