/* Loads the library that its argument names, which may be found by this program's RUNPATH. */
#include "program.h"

#include <dlfcn.h>
#include <fcntl.h>

KEEP static void use_library(const char *name) {
    void *library = dlopen(name, RTLD_LAZY);
    CHECK(library && ((int (*)(void))dlsym(library, "library_work"))() >= 0);
    CHECK(dlclose(library) == 0);
}

KEEP static void use_dlsym(void) {
    CHECK(((int (*)(int))dlsym(RTLD_NEXT, "dup"))(STDIN_FILENO) >= 0);
}

int main(int argc, char **argv) {
    use_library(argv[argc - 1]);
    use_dlsym();
    return 0;
}
