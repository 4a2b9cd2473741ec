/* Every kind of long jump, one of them wholly inside a library, leaves the path as it was. */
#include "program.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>

int protected_call(void (*function)(void));
void fail(void);

static sigjmp_buf target;
static void *builtin_target[5];

KEEP void after(void) {
    CHECK(close(open("/dev/null", O_RDONLY)) == 0);
}

static void on_signal(int number) {
    siglongjmp(target, number);
}

KEEP void thrower(int way) {
    if (way == 0)
        longjmp(target, 1);
    if (way == 1)
        _longjmp(target, 1);
    if (way == 2)
        siglongjmp(target, 1);
    raise(SIGUSR1);
    NO_TAIL_CALL();
}

KEEP void descend(int way) {
    thrower(way);
    NO_TAIL_CALL();
}

KEEP void catcher(int way) {
    if (!sigsetjmp(target, 1))
        descend(way);
    after();
    NO_TAIL_CALL();
}

KEEP void builtin_thrower(void) {
    __builtin_longjmp(builtin_target, 1);
}

KEEP void builtin_catcher(void) {
    if (!__builtin_setjmp(builtin_target))
        builtin_thrower();
    after();
    NO_TAIL_CALL();
}

KEEP void victim(void) {
    fail();
    NO_TAIL_CALL();
}

KEEP void guarded(void) {
    CHECK(protected_call(victim));
    after();
    NO_TAIL_CALL();
}

int main(void) {
    signal(SIGUSR1, on_signal);
    for (int i = 0; i < 4000; i++)
        catcher(i % 4);
    builtin_catcher();
    guarded();
    after();
    return 0;
}
