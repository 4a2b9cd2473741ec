/* The program's free wipes each block, the loader's record of a closed module among them. The first
   use of a global lock then makes the runtime look through the modules that it believes loaded. */
#include "program.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>

static pthread_mutex_t late_lock = PTHREAD_MUTEX_INITIALIZER;

void libc_free(void *block) __asm__("__libc_free");

__attribute__((used)) void free(void *block) {
    if (block)
        explicit_bzero(block, malloc_usable_size(block));
    libc_free(block);
}

int main(void) {
    void *module = dlopen("./module.so", RTLD_NOW);
    CHECK(module);
    ((void (*)(void))dlsym(module, "module_work"))();
    CHECK(dlclose(module) == 0);
    CHECK(pthread_mutex_lock(&late_lock) == 0 && pthread_mutex_unlock(&late_lock) == 0);
    return 0;
}
