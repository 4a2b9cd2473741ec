/* Makes descriptors in every way that libc offers, and prints "NUMBER FUNCTION" for each new entry
   of /proc/self/fd. A way that this kernel or user is denied makes none. */
#include "program.h"

#include <dirent.h>
#include <fcntl.h>
#include <mntent.h>
#include <mqueue.h>
#include <pty.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/fanotify.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/un.h>

enum { MOST_DESCRIPTORS = 200 };

static volatile int read_only = O_RDONLY; /* selects the fortified names */
static int pair[2];
static char name[64];
static sigset_t no_signals;
static struct sockaddr_un address = {AF_UNIX, "socket"};
static int listener;

static int listen_here(void) {
    unlink(address.sun_path);
    listener = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(bind(listener, (struct sockaddr *)&address, sizeof address) == 0);
    return listen(listener, 4);
}

static int called_listener(void) {
    int client = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    return listener;
}

/* A message with room for two descriptors, which are waiting at pair[1]. */
static struct mmsghdr *sent_descriptors(void) {
    static _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof pair)];
    static struct iovec byte = {name, 1};
    static struct mmsghdr message;
    message.msg_hdr = (struct msghdr){.msg_iov = &byte,
                                      .msg_iovlen = 1,
                                      .msg_control = control,
                                      .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message.msg_hdr);
    *header = (struct cmsghdr){CMSG_LEN(sizeof pair), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), (int[]){STDIN_FILENO, STDOUT_FILENO}, sizeof pair);
    CHECK(sendmsg(pair[0], &message.msg_hdr, 0) == 1);
    return &message;
}

#define TEMPLATE(suffix) strcpy(name, "temporary-XXXXXX" suffix)
#define SHARED_NAME() (snprintf(name, sizeof name, "/profplug-test-%d", getpid()), name)

#define CREATORS(X)                                                                                \
    X(creat, creat("file", 0600))                                                                  \
    X(open, open("file", O_RDONLY))                                                                \
    X(open_2, open("file", read_only))                                                             \
    X(open_path, open(".", O_PATH))                                                                \
    X(open_tmpfile, open(".", O_TMPFILE | O_RDWR, 0600))                                           \
    X(openat, openat(AT_FDCWD, "file", O_RDONLY))                                                  \
    X(openat_2, openat(AT_FDCWD, "file", read_only))                                               \
    X(mkstemp, mkstemp(TEMPLATE("")))                                                              \
    X(mkstemps, mkstemps(TEMPLATE(".c"), 2))                                                       \
    X(mkostemp, mkostemp(TEMPLATE(""), O_CLOEXEC))                                                 \
    X(mkostemps, mkostemps(TEMPLATE(".c"), 2, O_CLOEXEC))                                          \
    X(shm_open, (shm_open(SHARED_NAME(), O_CREAT | O_RDWR, 0600), shm_unlink(name)))               \
    X(mq_open, mq_open(SHARED_NAME(), O_CREAT | O_RDWR, 0600, NULL))                               \
    X(mq_open_2, (mq_open(SHARED_NAME(), read_only), mq_unlink(name)))                             \
    X(memfd_create, memfd_create("memory", 0))                                                     \
    X(epoll_create, epoll_create(1))                                                               \
    X(epoll_create1, epoll_create1(0))                                                             \
    X(eventfd, eventfd(0, 0))                                                                      \
    X(timerfd_create, timerfd_create(CLOCK_MONOTONIC, 0))                                          \
    X(signalfd, signalfd(signalfd(-1, &no_signals, 0), &no_signals, 0))                            \
    X(inotify_init, inotify_init())                                                                \
    X(inotify_init1, inotify_init1(IN_NONBLOCK))                                                   \
    X(fanotify_init, fanotify_init(FAN_REPORT_FID, O_RDONLY))                                      \
    X(posix_openpt, posix_openpt(O_RDWR | O_NOCTTY))                                               \
    X(getpt, getpt())                                                                              \
    X(openpty, openpty(&pair[0], &pair[1], NULL, NULL, NULL))                                      \
    X(pidfd_open, pair[0] = pidfd_open(getpid(), 0))                                               \
    X(pidfd_getfd, pidfd_getfd(pair[0], STDIN_FILENO, 0))                                          \
    X(open_tree, open_tree(AT_FDCWD, ".", 0))                                                      \
    X(fopen, fopen("file", "r"))                                                                   \
    X(setmntent, setmntent("file", "r"))                                                           \
    X(tmpfile, tmpfile())                                                                          \
    X(popen, popen("true", "r"))                                                                   \
    X(opendir, opendir("."))                                                                       \
    X(pipe, pipe(pair))                                                                            \
    X(pipe2, pipe2(pair, O_CLOEXEC))                                                               \
    X(socketpair, socketpair(AF_UNIX, SOCK_DGRAM, 0, pair))                                        \
    X(recvmsg, recvmsg(pair[1], &sent_descriptors()->msg_hdr, 0))                                  \
    X(recvmmsg, recvmmsg(pair[1], sent_descriptors(), 1, 0, NULL))                                 \
    X(tcp_socket, socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0))                                 \
    X(udp_socket, socket(AF_INET, SOCK_DGRAM, 0))                                                  \
    X(listening, listen_here())                                                                    \
    X(accept, accept(called_listener(), NULL, NULL))                                               \
    X(accept4, accept4(called_listener(), NULL, NULL, SOCK_CLOEXEC))                               \
    X(dup, dup(STDIN_FILENO))                                                                      \
    X(dup2, dup2(STDIN_FILENO, 150))                                                               \
    X(dup3, dup3(STDIN_FILENO, 151, O_CLOEXEC))                                                    \
    X(dupfd, fcntl(STDIN_FILENO, F_DUPFD, 160))                                                    \
    X(dupfd_cloexec, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 160))                                    \
    X(syscall, syscall(SYS_memfd_create, "raw", 0))                                                \
    X(failures, open("absent", O_RDONLY) + dup(-1) + socket(-1, 0, 0) + !fopen("absent", "r"))

static volatile long result;

#define DEFINE(call, expression)                                                                   \
    KEEP static void by_##call(void) {                                                             \
        result = (long)(expression);                                                               \
    }
CREATORS(DEFINE)

static void list_new(const char *function) {
    static char was_open[MOST_DESCRIPTORS] = {1, 1, 1};
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
        char link[32];
        struct stat status;
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        if (!was_open[fd] && lstat(link, &status) == 0)
            was_open[fd] = printf("%d %s\n", fd, function) > 0;
    }
}

int main(void) {
#define CALL(call, expression) by_##call(), list_new("by_" #call);
    CREATORS(CALL)
    return 0;
}
