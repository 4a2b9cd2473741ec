/* With -DLINE=N, a module that opens a file on line N. Without, a host that loads each module it is
   given under one name, as a program does that reloads its code after an edit. */
#include "../program.h"

#include <dlfcn.h>
#include <fcntl.h>

#ifndef LINE
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        CHECK(rename(argv[i], "module.so") == 0);
        void *module = dlopen("./module.so", RTLD_NOW);
        CHECK(module);
        for (int time = 0; time < 3; time++)
            CHECK(((int (*)(void))dlsym(module, "leak"))());
        CHECK(dlclose(module) == 0);
    }
    return 0;
}
#else
int leak(void) {
#line LINE
    return open("/dev/null", O_RDONLY) >= 0;
}
#endif
