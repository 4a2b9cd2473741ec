/* Holds a lock for a while, leaks a socket, prints its pid as /proc has it, and waits in a thread
   for the end of its input. With an argument the first thread ends. */
#include "program.h"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>

static pthread_mutex_t slow_lock = PTHREAD_MUTEX_INITIALIZER;

KEEP static void leak(void) {
    struct sockaddr_un address = {AF_UNIX};
    CHECK(bind(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&address, sizeof address.sun_family) == 0);
}

KEEP static void *await_end(void *unused) {
    char pid[16] = "";
    CHECK(readlink("/proc/thread-self", pid, sizeof pid - 1) > 0);
    printf("%.*s ready\n", (int)strcspn(pid, "/"), pid);
    fflush(stdout);
    while (read(STDIN_FILENO, pid, 1) > 0)
        continue;
    exit(0);
    return unused;
}

int main(int argc, char **argv) {
    (void)argv;
    pthread_mutex_lock(&slow_lock);
    usleep(50000);
    pthread_mutex_unlock(&slow_lock);
    leak();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, await_end, NULL) == 0);
    if (argc > 1)
        pthread_exit(NULL);
    return pthread_join(thread, NULL);
}
