/* One line closes a connection's number twice, and in between a journal is given that number.
   The call that fails is the journal's own close, but the fault is not there. */
#include "program.h"

#include <fcntl.h>
#include <sys/socket.h>

struct connection {
    int fd, drops;
};

KEEP void open_connection(struct connection *connection) {
    connection->fd = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(connection->fd >= 0);
}

KEEP void drop_connection(struct connection *connection) {
    CHECK(close(connection->fd) == 0);
    connection->drops++;
}

KEEP int open_journal(void) {
    int fd = open("/dev/null", O_WRONLY);
    CHECK(fd >= 0);
    return fd;
}

KEEP void close_journal(int fd) {
    printf("journal closed %d\n", close(fd));
}

int main(void) {
    struct connection connection = {0};
    open_connection(&connection);
    drop_connection(&connection);
    int journal = open_journal();
    CHECK(journal == connection.fd);
    drop_connection(&connection);
    close_journal(journal);
    return 0;
}
