/* dup2 onto an open descriptor closes it and makes a new one with the same number;
   dup2 onto itself changes nothing. */
#include "program.h"

#include <fcntl.h>

static int source, target;

KEEP void open_source(void) {
    CHECK((source = open("/dev/zero", O_RDONLY)) >= 0);
}
KEEP void open_target(void) {
    CHECK((target = open("/dev/null", O_RDONLY)) >= 0);
}
KEEP void replace(void) {
    CHECK(dup2(source, target) == target);
}
KEEP void onto_itself(void) {
    CHECK(dup2(source, source) == source);
}

int main(void) {
    char byte;
    open_source();
    open_target();
    printf("before %zd\n", read(target, &byte, 1));
    replace();
    for (int i = 0; i < 3; i++)
        onto_itself();
    printf("after %zd\n", read(target, &byte, 1));
    return 0;
}
