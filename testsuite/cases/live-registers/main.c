/* Callers keep values in any register that they know a callee leaves alone, and leaves keep theirs
   below the stack pointer. */
#include "program.h"

#include <complex.h>
#include <fenv.h>
#include <stdarg.h>

__attribute__((noinline, noclone)) static long tiny(long x) {
    return x + 1;
}

KEEP long crowded(long a, long b, long c, long d, long e, double f) {
    long g = a * b;
    long h = c * d;
    long i = e * a;
    long j = b * c;
    for (int round = 0; round < 1000; round++) {
        a = tiny(a);
        b ^= a, c += b, d ^= c, e += d, g ^= e, h += g, i ^= h, j += i, f += (double)(j & 7);
    }
    return a + b + c + d + e + g + h + i + j + (long)f;
}

KEEP long in_red_zone(long seed) {
    volatile long slots[14];
    for (int i = 0; i < 14; i++)
        slots[i] = seed * i;
    return slots[3] + slots[13];
}

KEEP double sum_of(int count, ...) {
    va_list values;
    va_start(values, count);
    double sum = 0;
    while (count--)
        sum += va_arg(values, double);
    va_end(values);
    return sum;
}

KEEP long double complex widest(long double complex z, __int128 by) {
    return z * (long double)by;
}

int main(void) {
    printf("%ld %ld\n", crowded(1, 2, 3, 4, 5, 6), in_red_zone(5));
    printf("%g\n", sum_of(9, 1., 2., 3., 4., 5., 6., 7., 8., 9.));
    printf("%Lg\n", cimagl(widest(1 + 2 * I, (__int128)1 << 70)));
    feclearexcept(FE_ALL_EXCEPT);
    CHECK(close(dup(STDIN_FILENO)) == 0 && !fetestexcept(FE_ALL_EXCEPT));
    return 0;
}
