/* A module's lock goes when it is unloaded, and its order with it, though the next module's lock
   lies at the same address. */
#include "program.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;

int main(void) {
    for (int i = 0; i < 4; i++) {
        void *module = dlopen("./module.so", RTLD_NOW);
        CHECK(module);
        ((void (*)(pthread_mutex_t *, int))dlsym(module, "nest"))(&host_lock, i % 2);
        CHECK(dlclose(module) == 0);
    }
    return 0;
}
