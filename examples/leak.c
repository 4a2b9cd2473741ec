/* Every client's socket comes from one line, and one way out forgets to close it. */
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CLIENTS = 100 };

static int accept_client(void) {
    return socket(AF_UNIX, SOCK_STREAM, 0);
}

static void say_goodbye(int client) {
    close(client);
}

static void serve_client(int number) {
    int client = accept_client();
    usleep(2000);
    if (number % 5 == 4)
        return; /* a bad request */
    say_goodbye(client);
}

int main(void) {
    int log = open("/dev/null", O_WRONLY); /* kept on purpose */
    for (int number = 0; number < CLIENTS; number++)
        serve_client(number);
    return log < 0;
}
