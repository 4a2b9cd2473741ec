#include <setjmp.h>

static jmp_buf handler;

int protected_call(void (*function)(void)) {
    if (setjmp(handler))
        return 1;
    function();
    return 0;
}

void fail(void) {
    longjmp(handler, 1);
}
