/* One function for each kind of probe. */
#include <setjmp.h>
#include <ucontext.h>

int elsewhere(int);
int takes_many(long, long, long, long, long, long, long);

int leaf(int value) {
    return value + 1;
}

int jumps(int value) {
    return elsewhere(value);
}

int jumps_with_stack_arguments(long a, long b, long c, long d, long e, long f, long g) {
    return takes_many(a, b, c, d, e, f, g + 1);
}

int switches(ucontext_t *from, const ucontext_t *to) {
    return swapcontext(from, to);
}

int catches(jmp_buf target) {
    if (setjmp(target))
        __builtin_trap();
    return 0;
}
