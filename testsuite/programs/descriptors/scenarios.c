#include "scenarios.h"
#include "raw_system_call.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <mntent.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

KEEP static int open_null(void) {
    int fd = open("/dev/null", O_RDONLY);
    CHECK(fd >= 0);
    return fd;
}

/* Ends with no chance for the runtime to correct its table from the kernel's. */
static void die(void) {
    fflush(stdout);
    raise(SIGKILL);
}

/* Each way of closing gets a number that nothing takes afterwards, so that a miss stays visible. */
SCENARIO(close_in_every_way) {
    FILE *streams[] = {fopen("/dev/null", "r"), fdopen(open_null(), "r"), popen("true", "r"),
                       setmntent("/dev/null", "r"), fopen("/dev/null", "r")};
    DIR *folders[] = {opendir("."), fdopendir(open(".", O_RDONLY))};
    int fds[6];
    for (int i = 0; i < 6; i++)
        fds[i] = open_null();
    CHECK(freopen("absent", "r", streams[4]) == NULL);
    CHECK(fclose(streams[0]) == 0 && fclose(streams[1]) == 0 && pclose(streams[2]) == 0);
    endmntent(streams[3]);
    CHECK(closedir(folders[0]) == 0 && closedir(folders[1]) == 0);
    CHECK(close(fds[0]) == 0 && syscall(SYS_close, fds[1]) == 0);
    CHECK(close_range(fds[2], fds[3], 0) == 0);
    closefrom(fds[4]);
    for (int fd = 3; fd <= fds[5]; fd++)
        CHECK(fcntl(fd, F_GETFD) < 0);
    die();
}

SCENARIO(seem_to_close) {
    int fd = open_null();
    CHECK(close_range(fd, fd, CLOSE_RANGE_CLOEXEC) == 0);
    CHECK(close_range(fd, fd - 1, 0) < 0 && dup2(-1, fd) < 0 && dup3(fd, fd, 0) < 0);
    CHECK(fclose(fmemopen("text", 4, "r")) == 0);
    CHECK(fcntl(fd, F_GETFD) == FD_CLOEXEC);
    die();
}

SCENARIO(work_unseen) {
    int closed_unseen = open_null();
    printf("%ld", raw_system_call(SYS_epoll_create1, 0, 0, 0));
    CHECK(close((int)raw_system_call(SYS_dup, closed_unseen, 0, 0)) == 0);
    CHECK(raw_system_call(SYS_close, closed_unseen, 0, 0) == 0);
}

SCENARIO(reuse_a_number_unseen) {
    int fd = open_null();
    CHECK(raw_system_call(SYS_close, fd, 0, 0) == 0 &&
          raw_system_call(SYS_epoll_create1, 0, 0, 0) == fd);
}

SCENARIO(close_innocently) {
    CHECK(close(-1) < 0 && close(77) < 0 && close(STDIN_FILENO) == 0);
    CHECK(close(open_null()) == 0 && close(dup(STDOUT_FILENO)) == 0);
    int low = open_null();
    int high = open_null();
    CHECK(close(high) == 0 && close(low) == 0);
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    for (int fd = 63; fd >= 3; fd--)
        close(fd);
}

SCENARIO(close_twice) {
    FILE *stream = fopen("/dev/null", "r");
    int fd = fileno(stream);
    fclose(stream);
    CHECK(close(fd) < 0 && errno == EBADF);
}

SCENARIO(open_odd_name) {
    CHECK(creat("caf\xc3\xa9 \"a;b\"\n\033[31m", 0600) >= 0);
}

SCENARIO(talk_on_loopback) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(server, (struct sockaddr *)&address, size) == 0 && listen(server, 1) == 0);
    CHECK(getsockname(server, (struct sockaddr *)&address, &size) == 0);
    CHECK(connect(client, (struct sockaddr *)&address, size) == 0);
    CHECK(accept(server, NULL, NULL) >= 0);
    printf("127.0.0.1:%d", ntohs(address.sin_port));
}

SCENARIO(open_many) {
    struct rlimit limit = {number + 3, number + 3};
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        exit(STATUS_DENIED);
    for (long i = 0; i < number; i++)
        open_null();
    for (long fd = 3; fd < number + 3; fd += 2)
        CHECK(close((int)fd) == 0);
}

/* ---- Random operations. The kernel says what is open, and `makers` who made it. ---- */

enum { LOWEST = 3, NUMBERS = 40, BEYOND = 4 * NUMBERS };
static const char *makers[BEYOND];
static long made;

static int any_number(void) {
    return LOWEST + rand() % NUMBERS;
}

static void note(const char *maker, int fd) {
    if (fd < 0)
        return;
    makers[fd] = maker;
    made++;
}

KEEP static void random_open(void) {
    note(__func__, open(rand() % 4 ? "/dev/null" : "absent", O_RDONLY));
}

KEEP static void random_pipe(void) {
    int ends[2] = {-1, -1};
    CHECK(pipe(ends) == 0 || errno == EMFILE);
    note(__func__, ends[0]);
    note(__func__, ends[1]);
}

KEEP static void random_dup(void) {
    note(__func__, rand() % 2 ? dup(any_number()) : fcntl(any_number(), F_DUPFD, any_number()));
}

KEEP static void random_dup2(void) {
    int from = any_number();
    int to = any_number();
    int fd = dup2(from, to);
    note(__func__, from == to ? -1 : fd);
}

KEEP static void random_close(void) {
    int fd = any_number();
    FILE *stream = rand() % 4 ? NULL : fdopen(fd, "r");
    if (stream)
        fclose(stream);
    else if (rand() % 8)
        close(fd);
    else
        close_range(fd, fd + rand() % 5, 0);
}

static int count_open(int list) {
    int count = 0;
    for (int fd = LOWEST; fd < BEYOND; fd++) {
        char link[32];
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        if (readlink(link, link + sizeof link - 1, 1) < 0)
            continue;
        count++;
        if (list)
            printf("%d %s\n", fd, makers[fd]);
    }
    return count;
}

SCENARIO(operate_at_random) {
    void (*const operations[])(void) = {random_open,  random_pipe,  random_dup,   random_dup2,
                                        random_close, random_close, random_close, random_close};
    struct rlimit limit = {LOWEST + NUMBERS, LOWEST + NUMBERS};
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    srand((unsigned)number);
    int peak = 0;
    for (int step = 0; step < 300; step++) {
        operations[rand() % 8]();
        int count = count_open(0);
        peak = count > peak ? count : peak;
    }
    count_open(1);
    fprintf(stderr, "%ld %d", made, peak);
    die();
}
