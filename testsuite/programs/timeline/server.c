/* Requests that open a file and take a lock. One of them meets a long hold; with an argument, that
   hold never ends and the process is killed. */
#define _GNU_SOURCE 1
#include "../program.h"

#include <fcntl.h>
#include <profplug.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

enum { REQUESTS = 2001, SLOW_REQUEST = 1990 };

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_held;
static int dies;

KEEP static void write_back(void) {
    while (__atomic_load_n(&cache_lock.__data.__lock, __ATOMIC_RELAXED) != 2) /* no waiter yet */
        usleep(100);
    usleep(200000);
    if (dies) {
        profplug_event("dying");
        raise(SIGKILL);
    }
}

KEEP static void *evict(void *unused) {
    pthread_setname_np(pthread_self(), "evictor");
    pthread_mutex_lock(&cache_lock); /* the long hold */
    sem_post(&is_held);
    write_back();
    pthread_mutex_unlock(&cache_lock);
    return unused;
}

KEEP static void look_up(void) {
    pthread_mutex_lock(&cache_lock);
    pthread_mutex_unlock(&cache_lock);
}

KEEP static void serve(int number) {
    PROFPLUG_REGION("request");
    int file = open("/dev/null", O_RDONLY);
    profplug_event("served", number);
    look_up();
    close(file);
}

int main(int argc, char **argv) {
    pthread_t evictor = 0;
    (void)argv;
    dies = argc > 1;
    sem_init(&is_held, 0, 0);
    CHECK(open("/dev/zero", O_RDONLY) >= 0);
    for (int number = 0; number < REQUESTS; number++) {
        if (number == SLOW_REQUEST) {
            pthread_create(&evictor, NULL, evict, NULL);
            sem_wait(&is_held);
        }
        serve(number);
    }
    return pthread_join(evictor, NULL);
}
