/* One function spends its time in two functions of a library built without the plugin, three
   parts in one to one part in the other. */
#include "program.h"

unsigned long plain_compress(unsigned long x);
unsigned long plain_checksum(unsigned long x);

KEEP unsigned long archive(unsigned long x) {
    for (int block = 0; block < 25; block++)
        x = plain_checksum(plain_compress(x)) + 1;
    return x;
}

KEEP int main(void) {
    printf("%lu\n", archive(1));
    return 0;
}
