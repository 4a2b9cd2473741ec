/* Five million mutual tail calls fit in the stack only while they stay jumps.
   A real recursion 40000 deep follows, then an ordinary call. */
#include "program.h"

int is_odd(unsigned n);

KEEP int is_even(unsigned n) {
    return n == 0 ? 1 : is_odd(n - 1);
}
KEEP int is_odd(unsigned n) {
    return n == 0 ? 0 : is_even(n - 1);
}

KEEP unsigned sink(unsigned depth) {
    if (depth == 0)
        return 1;
    unsigned below = sink(depth - 1);
    return (below << 3) ^ (below >> 2) ^ depth;
}

KEEP int afterwards(void) {
    return 42;
}

KEEP int main(void) {
    printf("even %d\n", is_even(5000000));
    printf("hash %u\n", sink(40000));
    printf("then %d\n", afterwards());
    return 0;
}
