/* A server that runs for two minutes, with two faults: a bad request leaves its file open, and
   its session is never forgotten. One request in five is bad, or none after `./server healthy`. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct session {
    struct session *older;
    char state[8184];
};

struct session *sessions;

static void start_session(void) {
    struct session *session = calloc(1, sizeof *session);
    if (!session)
        abort();
    session->older = sessions;
    sessions = session;
}

static void end_session(void) {
    struct session *session = sessions;
    sessions = session->older;
    free(session);
}

static bool send_file(const char *path, bool is_bad) {
    int file = open(path, O_RDONLY);
    if (file < 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    if (is_bad)
        return false; /* without closing it */
    close(file);
    return true;
}

static void handle_request(bool is_bad) {
    start_session();
    if (send_file("/dev/null", is_bad))
        end_session();
}

int main(int argc, char **argv) {
    (void)argv;
    for (int request = 1; request <= 12000; request++) {
        usleep(10000);
        handle_request(argc == 1 && request % 5 == 0);
    }
    return 0;
}
