/* Threads load, use and unload one module at once. */
#include "program.h"

#include <dlfcn.h>
#include <pthread.h>

KEEP void *loader(void *unused) {
    for (int i = 0; i < 200; i++) {
        void *module = dlopen("./module.so", RTLD_LAZY);
        CHECK(module && ((int (*)(void))dlsym(module, "module_work"))() == 0);
        CHECK(dlclose(module) == 0);
    }
    return unused;
}

int main(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&threads[i], NULL, loader, NULL) == 0);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}
