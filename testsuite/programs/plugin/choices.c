#include "plugin/choices.h"

#include <fcntl.h>

static volatile int sink;

KEEP void parse_tiny(void) {}

KEEP void parse_large(void) {
#pragma GCC unroll 40
    for (int i = 0; i < 40; i++)
        sink += i;
}

KEEP void load(void) {
    sink = open("/dev/null", O_RDONLY);
}

__attribute__((no_instrument_function)) KEEP void opted_out(void) {
    sink++;
}

int main(void) {
    parse_tiny();
    parse_large();
    load();
    opted_out();
    from_header();
    return 0;
}
