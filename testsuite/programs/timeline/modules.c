/* With NAME, a module that records that name. Without, loads and unloads each argument. */
#include "../program.h"

#include <dlfcn.h>
#include <profplug.h>

#ifdef NAME
__attribute__((constructor)) static void announce(void) {
    profplug_event(NAME);
}
#else
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        void *module = dlopen(argv[i], RTLD_NOW);
        CHECK(module && dlclose(module) == 0);
    }
    return 0;
}
#endif
