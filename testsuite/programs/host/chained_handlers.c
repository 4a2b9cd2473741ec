/* The library chains handlers as Java's libjsig does. The first handler of SIGSEGV goes to the
   kernel. A later one is only kept, for the first to call on faults that are not its own. */
#include "program.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>

void call_chained(int number);

#ifdef LIBRARY
static struct sigaction chained;

int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    static int is_claimed;
    __typeof__(sigaction) *real = (__typeof__(sigaction) *)dlsym(RTLD_NEXT, "sigaction");
    if (number != SIGSEGV || !is_claimed++)
        return real(number, action, old);
    if (old)
        *old = chained;
    if (action)
        chained = *action;
    return 0;
}

void call_chained(int number) {
    chained.sa_handler(number);
}
#else
static volatile char *page;
static volatile int faults, chained_calls;

static void unprotect(int number) {
    (void)number;
    faults++;
    mprotect((void *)page, 1, PROT_READ | PROT_WRITE);
}

static void report_crash(int number) {
    (void)number;
    chained_calls++;
    CHECK(faults == 1);
}

int main(void) {
    struct sigaction old;
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = unprotect}, NULL) == 0);
    CHECK(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = report_crash}, NULL) == 0);
    CHECK(sigaction(SIGSEGV, NULL, &old) == 0 && old.sa_handler == report_crash);
    *page = 1;
    call_chained(SIGSEGV);
    CHECK(faults == 1 && chained_calls == 1);
    return 0;
}
#endif
