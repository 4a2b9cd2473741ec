/* One of each fault that lets a program end. With an argument it has one leak more. */
#include "../program.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER,
                       disk_lock = PTHREAD_MUTEX_INITIALIZER;
static volatile pid_t errand_tid;
static void *volatile block;

KEEP static int open_file(void) {
    return open("/dev/null", O_RDONLY); /* the open */
}

KEEP static void open_log(void) {
    CHECK(open_file() >= 0);
}

KEEP static void open_cache(void) {
    CHECK(open_file() >= 0);
}

KEEP static void nest(pthread_mutex_t *outer, pthread_mutex_t *inner) {
    CHECK(pthread_mutex_lock(outer) == 0 && pthread_mutex_lock(inner) == 0);
    CHECK(pthread_mutex_unlock(inner) == 0 && pthread_mutex_unlock(outer) == 0);
}

KEEP static void *errand(void *unused) {
    static pthread_mutex_t kept = PTHREAD_MUTEX_INITIALIZER;
    CHECK(pthread_mutex_lock(&kept) == 0);
    for (int i = 0; i < 9; i++)
        block = malloc(100);
    errand_tid = gettid();
    return unused;
}

int main(int argc, __attribute__((unused)) char **argv) {
    open_log();
    if (argc > 1)
        open_cache();
    int fd = dup(STDIN_FILENO);
    CHECK(close(fd) == 0);
    CHECK(close(fd) < 0 && system("exit") == 0);
    nest(&cache_lock, &disk_lock);
    nest(&disk_lock, &cache_lock);
    pthread_t thread = 0;
    CHECK(pthread_create(&thread, NULL, errand, NULL) == 0);
    while (!errand_tid || tgkill(getpid(), errand_tid, 0) == 0)
        usleep(200);
    return 0;
}
