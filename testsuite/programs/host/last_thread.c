/* A filter kills the program's only thread, and so the process. */
#include "filter.h"

#include <sys/stat.h>

int main(void) {
    struct sock_filter code[] = {LOAD(nr), IF_EQUAL(SYS_umask), RETURN(SECCOMP_RET_KILL_THREAD),
                                 RETURN(SECCOMP_RET_ALLOW)};
    install(code, sizeof code / sizeof *code);
    umask(0);
}
