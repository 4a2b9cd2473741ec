/* A library, to be built without the plugin. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

int library_work(void) {
    pthread_mutex_lock(&library_lock);
    int fds[2] = {open("/dev/null", O_RDONLY), open("/dev/zero", O_RDONLY)};
    close(fds[0]);
    pthread_mutex_unlock(&library_lock);
    return fds[1];
}
