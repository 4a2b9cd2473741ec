/* A module with 64 KiB of its own thread-local data is loaded twice, and used by main and by a
   thread that was there before the first load and outlives the last unload. */
#include "program.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_barrier_t step;
static long (*fill)(int);
static long from_thread;

KEEP void *resident(void *arg) {
    for (int load = 0; load < 2; load++) {
        pthread_barrier_wait(&step);
        for (int i = 0; i < 4; i++)
            from_thread += fill(1);
        pthread_barrier_wait(&step);
    }
    pthread_barrier_wait(&step);
    return arg;
}

KEEP int main(void) {
    pthread_t thread;
    CHECK(pthread_barrier_init(&step, NULL, 2) == 0);
    CHECK(pthread_create(&thread, NULL, resident, NULL) == 0);
    for (int load = 0; load < 2; load++) {
        void *module = dlopen("./module.so", RTLD_LAZY);
        CHECK(module && (fill = (long (*)(int))dlsym(module, "module_fill")));
        pthread_barrier_wait(&step);
        printf("main %ld\n", fill(5));
        pthread_barrier_wait(&step);
        CHECK(dlclose(module) == 0);
    }
    pthread_barrier_wait(&step);
    CHECK(pthread_join(thread, NULL) == 0);
    printf("thread %ld\n", from_thread);
    return 0;
}
