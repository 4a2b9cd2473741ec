/* Two tail calls lead to dlopen, which therefore takes the program for its caller and searches
   the program's RUNPATH. It must find the same module while recording. */
#include "program.h"

void *plain_load(const char *name);

KEEP void *load_extension(const char *name) {
    return plain_load(name);
}

KEEP int main(void) {
    puts(load_extension("module.so") ? "found" : "not found");
    return 0;
}
