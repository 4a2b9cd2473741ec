#include "program.h"

#include <sys/auxv.h>

static volatile int calls;

/* The compiler sees that this uses no vector register, and may keep one alive across it. */
__attribute__((noinline)) static void count(void) {
    calls++;
}

#ifdef __aarch64__
#pragma GCC push_options
#pragma GCC target("+sve")
#include <arm_sve.h>

KEEP static svint32_t twice(svint32_t vector) {
    return svadd_x(svptrue_b32(), vector, vector);
}

KEEP static int keeps_every_lane(void) {
    svint32_t ones = svdup_s32(1);
    __asm__ volatile("" : "+w"(ones));
    count();
    __asm__ volatile("" : "+w"(ones));
    return svaddv(svptrue_b32(), twice(ones)) == 2 * (int64_t)svcntw();
}
#pragma GCC pop_options
#endif

int keeps_vectors(void) {
#ifdef __aarch64__
    if (getauxval(AT_HWCAP) & HWCAP_SVE)
        return keeps_every_lane();
#endif
    count();
    return calls == 1;
}
