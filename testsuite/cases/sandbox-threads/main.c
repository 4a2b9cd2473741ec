/* A program with one thread gives up new privileges, then installs a system call filter.
   After each step, no thread of the process may be left outside. */
#include "program.h"

#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

KEEP int threads_with(const char *wanted) {
    glob_t files;
    char line[256];
    int count = 0;
    CHECK(glob("/proc/self/task/*/status", 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *status = fopen(files.gl_pathv[i], "r");
        while (status && fgets(line, sizeof line, status))
            count += strcmp(line, wanted) == 0;
        if (status)
            fclose(status);
    }
    globfree(&files);
    return count;
}

KEEP int main(void) {
    struct sock_filter allow_all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    struct sock_fprog filter = {1, &allow_all};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    printf("may gain privileges %d\n", threads_with("NoNewPrivs:\t0\n"));
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    printf("unfiltered %d\n", threads_with("Seccomp:\t0\n"));
    return 0;
}
