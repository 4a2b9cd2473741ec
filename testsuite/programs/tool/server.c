/* Leaks on demand: a socket for the line "l", a descriptor behind libc's back for "r", and a file
   for any other. */
#include "../program.h"
#include "../raw_system_call.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static KEEP int open_file(const char *path) {
    return open(path, O_RDWR | O_CREAT, 0600);
}

static KEEP int open_log(void) {
    return open_file("server.log") + 1;
}

static KEEP int load_page(const char *path) {
    return open_file(path) + 1;
}

static KEEP void listen_locally(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &size) == 0)
        printf("127.0.0.1:%d\n", ntohs(address.sin_port));
}

static KEEP void go_behind_libc(void) {
    int seen = open("/dev/zero", O_RDONLY);
    raw_system_call(SYS_openat, AT_FDCWD, (long)"/dev/full", O_RDONLY);
    int event = (int)raw_system_call(SYS_eventfd2, 0, 0, 0);
    raw_system_call(SYS_dup3, event, seen, 0);
    close(event);
}

int main(int argc, char **argv) {
    open_log();
    char line[16];
    for (int count = 1; fgets(line, sizeof line, stdin); count++) {
        if (*line == 'l')
            listen_locally();
        else if (*line == 'r')
            go_behind_libc();
        else
            load_page(argc > 1 ? argv[1] : "page.html");
        close(open_file("/dev/null"));
        printf("served %d\n", count);
        fflush(stdout);
    }
    return 0;
}
