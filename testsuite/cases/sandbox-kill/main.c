/* A child's filter kills the thread that makes a forbidden call. That is its only thread, so the
   child dies of SIGSYS; the parent gives it ten seconds to do so. */
#include "program.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

KEEP void break_own_rule(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_umask, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_THREAD),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    umask(0);
    _exit(0);
}

KEEP int main(void) {
    int status;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0)
        break_own_rule();
    for (int i = 0; i < 1000; i++, usleep(10000))
        if (waitpid(child, &status, WNOHANG) == child) {
            printf("child died of signal %d\n", WIFSIGNALED(status) ? WTERMSIG(status) : 0);
            return 0;
        }
    CHECK(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
    puts("child hung");
    return 0;
}
