/* Functions with no ordinary frame or entry: naked, indirect, cloned, split and computed. */
#include "program.h"

#ifdef __x86_64__
__attribute__((naked, noinline)) int seven(void) {
    __asm__("mov $7, %eax; ret");
}

__attribute__((ms_abi)) KEEP long foreign(long a, long b, long c, long d, long e) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e;
}

__attribute__((target_clones("avx2", "default"))) int cloned(int x) {
    return x + 1;
}
#endif

KEEP static int doubled(int x) {
    return 2 * x;
}

/* The loader runs these two before any constructor. */
KEEP static int (*choice(void))(int) {
    return doubled;
}

__attribute__((used)) static int (*resolve(void))(int) {
    return choice();
}

int indirect(int x) __attribute__((ifunc("resolve")));

KEEP int through_labels(const char *code) {
    static void *const steps[] = {&&stop, &&add};
    int sum = 0;
add:
    sum++;
    goto *steps[(int)*code++];
stop:
    return sum;
}

KEEP int with_array(int size) {
    _Alignas(128) volatile char aligned[128] = {1};
    volatile char bytes[size];
    bytes[size - 1] = 3;
    return bytes[size - 1] + aligned[0] + (int)((size_t)aligned % 128);
}

__attribute__((cold)) KEEP void rarely(void) {
    puts("rare");
}

KEEP int branchy(int x) {
    if (x > 5) {
        rarely();
        return printf("%d\n", x) + 1;
    }
    return x;
}

__attribute__((no_instrument_function)) KEEP void unseen(void) {
    NO_TAIL_CALL();
}

KEEP void empty(void) {}

KEEP void after(void) {
    NO_TAIL_CALL();
}

int main(void) {
#ifdef __x86_64__
    CHECK(seven() == 7 && foreign(1, 2, 3, 4, 5) == 55 && cloned(1) == 2);
#endif
    CHECK(indirect(indirect(indirect(1))) == 8 && through_labels("\1\1") == 3);
    CHECK(with_array(1000) == 4 && branchy(9) == 3);
    unseen();
    empty();
    after();
    return 0;
}
