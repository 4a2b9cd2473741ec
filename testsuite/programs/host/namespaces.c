/* As the program, it loads module.so into two new namespaces, by its own RUNPATH. */
#include "program.h"

#include <dlfcn.h>

#ifdef LIBRARY
KEEP int answer(void) {
    return dup(0);
}
#else
KEEP int main(void) {
    for (int i = 0; i < 2; i++) {
        void *module = dlmopen(LM_ID_NEWLM, "module.so", RTLD_NOW);
        CHECK(module && !dlerror());
        printf("%d\n", ((int (*)(void))dlsym(module, "answer"))());
        CHECK(dlclose(module) == 0);
    }
    CHECK(dup(0) >= 0);
}
#endif
