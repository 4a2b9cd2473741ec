/* Has no RUNPATH of its own, and jumps to dlopen. */
#include <dlfcn.h>

void *plain_load(const char *name) {
    return dlopen(name, RTLD_NOW);
}
