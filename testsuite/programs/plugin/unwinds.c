/* Prints the innermost three frames that the unwinder of libgcc finds. */
#include "program.h"

#include <dlfcn.h>
#include <execinfo.h>

KEEP void prints_callers(void) {
    void *frames[8];
    int count = backtrace(frames, 8);
    Dl_info symbol;
    for (int i = 0; i < count && i < 3 && dladdr(frames[i], &symbol); i++)
        printf("%s ", symbol.dli_sname);
}

KEEP __attribute__((optimize("O1"))) void has_own_options(void) {
    prints_callers();
    NO_TAIL_CALL();
}

int main(void) {
    has_own_options();
    return 0;
}
