/* Runs its arguments as systemd's MemoryDenyWriteExecute= would. */
#include "program.h"

#include <sys/prctl.h>

#ifndef PR_SET_MDWE /* since Linux 6.3 */
#define PR_SET_MDWE 65
#define PR_MDWE_REFUSE_EXEC_GAIN 1UL
#endif

int main(int argc, char **argv) {
    if (prctl(PR_SET_MDWE, PR_MDWE_REFUSE_EXEC_GAIN, 0L, 0L, 0L) != 0)
        return STATUS_DENIED;
    CHECK(argc > 1 && execv(argv[1], argv + 1) == 0);
}
