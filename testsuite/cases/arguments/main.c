/* Floating-point, complex, 128-bit, struct and variadic arguments and results pass through
   probes unchanged, in registers and on the stack. */
#include "program.h"

#include <complex.h>
#include <stdarg.h>

struct mixed {
    double weight;
    long count;
};
struct big {
    long cell[9];
};

KEEP double ten(double a, float b, double c, float d, double e, double f, double g, double h,
                double i, float j) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}

KEEP long double third(long double x) {
    return x / 3;
}
KEEP long double complex mirror(long double complex z) {
    return CMPLXL(cimagl(z), creall(z));
}
KEEP __int128 widen(long a, __int128 b) {
    return b * a + 1;
}
KEEP struct mixed grow(struct mixed m) {
    return (struct mixed){m.weight * 1.5, m.count + 1};
}

KEEP struct big reverse(struct big in) {
    struct big out;
    for (int i = 0; i < 9; i++)
        out.cell[i] = in.cell[8 - i];
    return out;
}

KEEP double weigh(int pairs, ...) {
    va_list list;
    double sum = 0;
    va_start(list, pairs);
    while (pairs--) {
        int count = va_arg(list, int);
        sum += count * va_arg(list, double);
    }
    va_end(list);
    return sum;
}

int main(void) {
    for (int n = 1; n <= 3; n++) {
        long double complex z = mirror(CMPLXL(n, 0.1L));
        __int128 wide = widen(n, (__int128)0x123456789 << 60);
        struct mixed m = grow((struct mixed){0.3, n});
        struct big b = reverse((struct big){{n, 2, 3, 4, 5, 6, 7, 8, 9}});
        printf("%a %La\n", ten(n, 2.5f, 3.1, 4.5f, 5.1, 6.1, 7.1, 8.1, 9.1, 0.5f), third(n));
        printf("%La %La %lx %lx\n", creall(z), cimagl(z), (long)(wide >> 64), (long)wide);
        printf("%a %ld %ld %ld\n", m.weight, m.count, b.cell[0], b.cell[8]);
        printf("%a\n", weigh(9, n, .1, 2, .2, 3, .3, 4, .4, 5, .5, 6, .6, 7, .7, 8, .8, 9, .9));
    }
    return 0;
}
