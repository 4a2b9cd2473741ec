/* A module is loaded and never closed. What the loader allocated for it, a link map of over 1 KB
   among other things, is live under the function that called dlopen. */
#include "program.h"

#include <dlfcn.h>

KEEP void leak_module(void) {
    CHECK(dlopen("./module.so", RTLD_NOW));
}

KEEP int main(void) {
    leak_module();
    puts("loaded");
    return 0;
}
