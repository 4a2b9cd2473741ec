/* A small server with two faults: a request that fails leaks its file, and every worker queues
   behind the one that rebuilds the cache. */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

enum { WORKERS = 4, REQUESTS = 100 };

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static int cache_hits;

static void rebuild_cache(void) {
    pthread_mutex_lock(&cache_lock);
    usleep(5000);
    pthread_mutex_unlock(&cache_lock);
}

static void count_hit(void) {
    pthread_mutex_lock(&cache_lock);
    cache_hits++;
    pthread_mutex_unlock(&cache_lock);
}

static bool send_file(const char *path, int request) {
    int file = open(path, O_RDONLY);
    if (file < 0 || request % 20 == 19)
        return false; /* without closing it */
    usleep(500);
    close(file);
    return true;
}

static void *serve(void *unused) {
    for (int request = 0; request < REQUESTS; request++) {
        if (send_file("/dev/null", request))
            count_hit();
        if (request % 10 == 0)
            rebuild_cache();
    }
    return unused;
}

int main(void) {
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, serve, NULL);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    return cache_hits == 0;
}
