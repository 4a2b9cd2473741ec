/* A module is loaded and unloaded many times. What it leaked keeps its name after it has gone. */
#include "program.h"

#include <dlfcn.h>

int main(void) {
    for (int i = 0; i < 50; i++) {
        void *module = dlopen("./module.so", i % 2 ? RTLD_NOW : RTLD_LAZY | RTLD_DEEPBIND);
        CHECK(module && ((int (*)(void))dlsym(module, "module_work"))() == 1);
        CHECK(dlclose(module) == 0 && !dlopen("./module.so", RTLD_NOW | RTLD_NOLOAD));
    }
    return 0;
}
