/* Descriptors that come by syscall, ioctl, liburing and libc's own needs; and sockets left open. */
#include "raw_system_call.h"
#include "scenarios.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <liburing.h>
#include <linux/nsfs.h>
#include <pwd.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/un.h>
#include <syslog.h>

/* The kernel's view, as "3;4;5". */
static void print_open(void) {
    const char *separator = "";
    for (int fd = 3; fd < 64; fd++)
        if (fcntl(fd, F_GETFD) >= 0) {
            printf("%s%d", separator, fd);
            separator = ";";
        }
}

SCENARIO(by_syscall) {
    int pair[2];
    sigset_t signals;
    sigemptyset(&signals);
    long file = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY);
    CHECK(file > 0 && syscall(SYS_openat, AT_FDCWD, "/no/such/file", O_RDONLY) < 0);
    CHECK(syscall(SYS_pipe2, pair, 0) == 0 && syscall(SYS_close, pair[0]) == 0);
    CHECK(syscall(SYS_socketpair, AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    CHECK(syscall(SYS_socket, AF_INET, SOCK_DGRAM, 0) > 0 && syscall(SYS_epoll_create1, 0) > 0);
    CHECK(syscall(SYS_timerfd_create, CLOCK_MONOTONIC, 0) > 0 && syscall(SYS_inotify_init1, 0) > 0);
    long signal_fd = syscall(SYS_signalfd4, -1, &signals, 8, 0);
    CHECK(signal_fd > 0 && syscall(SYS_signalfd4, signal_fd, &signals, 8, 0) == signal_fd);
    CHECK(syscall(SYS_dup, file) > 0 && syscall(SYS_dup3, file, pair[1], 0) == pair[1]);
    CHECK(syscall(SYS_fcntl, file, F_DUPFD, 30) == 30 && syscall(SYS_fcntl, file, F_GETFL) > 0);
    print_open();
}

SCENARIO(by_ioctl) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY), waiting = 0;
    if (terminal < 0)
        exit(STATUS_DENIED);
    CHECK(unlockpt(terminal) == 0 && ioctl(terminal, TIOCGPTPEER, O_RDWR | O_NOCTTY) > 0);
    CHECK(ioctl(terminal, FIONREAD, &waiting) == 0 && ioctl(terminal, NS_GET_USERNS) < 0);
    CHECK(close(ioctl(terminal, TIOCGPTPEER, O_RDWR | O_NOCTTY)) == 0);
    print_open();
}

SCENARIO(by_liburing) {
    struct io_uring kept, ended;
    struct io_uring_params parameters = {0};
    if (io_uring_queue_init(4, &kept, 0) < 0)
        exit(STATUS_DENIED);
    CHECK(io_uring_queue_init_params(4, &ended, &parameters) == 0);
    io_uring_queue_exit(&ended);
    parameters = (struct io_uring_params){0};
    CHECK(syscall(SYS_io_uring_setup, 4, &parameters) > 0);
    print_open();
}

static void wait_for_input(void) {
    CHECK(puts("ready") >= 0 && fflush(stdout) == 0);
    getchar();
}

KEEP static void list_users(void) {
    CHECK(getpwent());
}

/* The groups' file is closed, and its number then goes to something else. */
SCENARIO(by_libc) {
    list_users();
    CHECK(getgrent());
    endgrent();
    CHECK(raw_system_call(SYS_eventfd2, 0, 0, 0) > 0);
    wait_for_input();
}

/* It has a /dev of its own, so the messages go to itself. It prints what arrived. */
SCENARIO(by_syslog) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
        exit(STATUS_DENIED);
    struct sockaddr_un address = {AF_UNIX, "log"};
    int log = socket(AF_UNIX, SOCK_DGRAM, 0);
    CHECK(bind(log, (struct sockaddr *)&address, sizeof address) == 0);
    if (mount(".", "/dev", NULL, MS_BIND, NULL) != 0)
        exit(STATUS_DENIED);
    char message[256] = "";
    errno = EDOM;
    syslog(LOG_INFO, "%d %d %d %d %d %d %d %.1f %s %m", 1, 2, 3, 4, 5, 6, 7, 8.5, "nine");
    CHECK(recv(log, message, sizeof message - 1, MSG_DONTWAIT) > 0 && close(log) == 0);
    puts(message);
}

KEEP static void accept_and_forget(int listener) {
    char byte = 0;
    CHECK(read(accept(listener, NULL, NULL), &byte, 1) == 0);
}

SCENARIO(forget_clients) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0 &&
          getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    for (long i = 0; i < number; i++) {
        int client = socket(AF_INET, SOCK_STREAM, 0);
        CHECK(connect(client, (struct sockaddr *)&address, size) == 0 && close(client) == 0);
        accept_and_forget(listener);
    }
    wait_for_input();
}
