/* The source of testsuite/fixtures/. It leaves a little of everything that a recording can hold. */
#include <fcntl.h>
#include <profplug.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

static pthread_mutex_t shards[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static jmp_buf way_out;
void *kept_block;

KEEP int square(int number) {
    return number * number;
}

KEEP int leak(void) {
    return open("/dev/null", O_RDONLY);
}

KEEP void close_twice(void) {
    int fd = dup(0);
    close(fd);
    close(fd);
}

KEEP void nest(int outer) {
    pthread_mutex_lock(&shards[outer]);
    pthread_mutex_lock(&shards[!outer]);
    pthread_mutex_unlock(&shards[!outer]);
    pthread_mutex_unlock(&shards[outer]);
}

KEEP void *worker(void *argument) {
    nest(1);
    return argument;
}

KEEP void jump_out(void) {
    longjmp(way_out, 1);
}

KEEP void burn(void) {
    while (profplug_read_clock(PROFPLUG_CPU) < 30000000)
        continue;
}

int main(void) {
    struct profplug_stopwatch watch;
    profplug_stopwatch_init(&watch, PROFPLUG_WALL, "whole run");
    profplug_stopwatch_start(&watch);
    if (!setjmp(way_out))
        jump_out();
    for (int i = 1; i <= 3; i++) {
        profplug_event("squared", i, square(i));
        profplug_count("rows", i);
    }
    kept_block = malloc(1000);
    close_twice();
    nest(0);
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    burn();
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){5, 5});
    while (leak() >= 0)
        continue;
    profplug_stopwatch_stop(&watch);
    return 0;
}
