/* A library without the plugin locks and opens before the program's constructors, undoes that
   later, and calls back into the program after the program's own destructors. */
#include "program.h"

void finish_setup(void (*callback)(void));

KEEP void called_back(void) {
    CHECK(dup(STDIN_FILENO) >= 0);
}

int main(void) {
    finish_setup(called_back);
    return 0;
}
