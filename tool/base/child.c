#include "base/child.h"

#include "base/message.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A successful exec closes the pipe. A failed one sends its errno through it. */
static pid_t start_program(char **command, const sigset_t *mask, sighandler_t on_child) {
    int errors[2];
    pid_t pid = pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
        fail("cannot start a process: %s", strerror(errno));
    if (pid == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvp(*command, command);
        _exit(write(errors[1], &errno, sizeof errno) < 0);
    }
    int error = 0;
    close(errors[1]);
    bool has_failed = read(errors[0], &error, sizeof error) > 0;
    close(errors[0]);
    if (!has_failed)
        return pid;
    bool is_here = error == ENOENT && !strchr(*command, '/') && access(*command, X_OK) == 0;
    fail("cannot run %s: %s", *command,
         is_here ? text_format("not in PATH; try ./%s", *command) : strerror(error));
}

/* Signals from the terminal reach the program by themselves; those sent to this process alone are
   passed on. */
static int wait_for_program(pid_t pid, const sigset_t *signals) {
    int status;
    while (waitpid(pid, &status, WNOHANG) != pid) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);
        if (number > 0 && number != SIGCHLD && info.si_code <= 0 && info.si_pid != pid)
            kill(pid, number);
    }
    return status;
}

int child_run(char **command, pid_t *pid) {
    static const int passed_on[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT,  SIGUSR1,
                                    SIGUSR2, SIGALRM, SIGTERM, SIGWINCH, SIGCHLD};
    sigset_t signals, original;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof passed_on / sizeof *passed_on; i++)
        sigaddset(&signals, passed_on[i]);
    sigprocmask(SIG_BLOCK, &signals, &original);
    *pid = start_program(command, &original, signal(SIGCHLD, SIG_DFL));
    return wait_for_program(*pid, &signals);
}

int child_pass_on_status(int status) {
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, WTERMSIG(status));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    return 128 + WTERMSIG(status);
}
