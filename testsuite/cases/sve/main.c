/* Probes must not cut short the SVE vectors that a module holds across calls. */
#include "program.h"

#include <dlfcn.h>

int main(void) {
    void *module = dlopen("./module.so", RTLD_NOW);
    CHECK(module != NULL);
    int (*keeps_vectors)(void) = (int (*)(void))dlsym(module, "keeps_vectors");
    CHECK(keeps_vectors != NULL && keeps_vectors());
    return 0;
}
