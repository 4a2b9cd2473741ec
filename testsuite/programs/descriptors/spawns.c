/* Starts `ls /proc/self/fd` in every way, so that the child itself says what it was given. */
#include "scenarios.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define LIST "/bin/ls", "-l", "/proc/self/fd/"
#define COMMAND "ls -l /proc/self/fd/"

static char *const list[] = {LIST, NULL};

KEEP static int open_secret(void) {
    return open("secret", O_RDONLY | O_CREAT, 0600);
}

KEEP static int open_other(int flags) {
    return open("other", O_RDONLY | O_CREAT | flags, 0600);
}

static void await(pid_t child) {
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

enum way { FORK, FORK_TWICE, VFORK, EXEC, EXECL, SYSCALL, SPAWN, SPAWNP, SYSTEM, POPEN };

KEEP static void start(enum way way) {
    pid_t child = 0;
    FILE *input = NULL;
    switch (way) {
    case FORK:
    case FORK_TWICE:
        if ((child = fork()) == 0) {
            start(way == FORK ? EXEC : FORK);
            _exit(0);
        }
        break;
    case VFORK:
        if ((child = vfork()) == 0) { /* NOLINT(*.vfork): the call under test */
            execv(list[0], list);
            _exit(1);
        }
        break;
    case EXEC:
        CHECK(execv(list[0], list) == 0);
        break;
    case EXECL:
        CHECK(execl(list[0], LIST, NULL) == 0);
        break;
    case SYSCALL:
        CHECK(syscall(SYS_execve, list[0], list, environ) == 0);
        break;
    case SPAWN:
    case SPAWNP:
        CHECK((way == SPAWN ? posix_spawn : posix_spawnp)(&child, list[0], NULL, NULL, list,
                                                          environ) == 0);
        break;
    case SYSTEM:
        CHECK(system(COMMAND) == 0);
        return;
    case POPEN:
        CHECK((input = popen(COMMAND, "w")) && pclose(input) == 0);
        return;
    }
    await(child);
}

SCENARIO(leak) {
    int secret = open_secret(), marked = open_other(O_CLOEXEC);
    start(number);
    CHECK(close(secret) == 0 && close(marked) == 0);
}

SCENARIO(pass_on_purpose) {
    int unmarked = open_other(O_CLOEXEC), by_ioctl = open_other(O_CLOEXEC), later = open_secret();
    CHECK(dup2(unmarked, 20) == 20 && fcntl(unmarked, F_SETFD, 0) == 0);
    CHECK(ioctl(by_ioctl, FIONCLEX) == 0 && fcntl(later, F_SETFD, FD_CLOEXEC) == 0);
    start(number);
    closefrom(3);
}

SCENARIO(reuse_a_number_that_was_passed_on) {
    int marked = open_other(O_CLOEXEC);
    CHECK(fcntl(marked, F_SETFD, 0) == 0 && close(marked) == 0);
    leak(SPAWN);
}

SCENARIO(use_file_actions) {
    int closed = open_secret(), replaced = open_secret(), moved_onto = open_secret();
    int kept = open_other(0), last = open_secret();
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    CHECK(posix_spawn_file_actions_init(&actions) == 0 &&
          posix_spawn_file_actions_addchdir_np(&actions, "/") == 0 &&
          posix_spawn_file_actions_addclose(&actions, closed) == 0 &&
          posix_spawn_file_actions_addopen(&actions, replaced, "/dev/null", O_RDONLY, 0) == 0 &&
          posix_spawn_file_actions_adddup2(&actions, kept, moved_onto) == 0 &&
          posix_spawn_file_actions_adddup2(&actions, kept, kept) == 0 &&
          posix_spawn_file_actions_addclosefrom_np(&actions, last) == 0);
    CHECK(posix_spawn(&child, list[0], &actions, NULL, list, environ) == 0);
    await(child);
    closefrom(3);
}

/* What a vfork child does holds for that child only. With NUMBER a second one follows. */
SCENARIO(replace_in_vfork) {
    int secret = open_secret();
    pid_t child = vfork(); /* NOLINT(*.vfork): the call under test */
    if (child == 0) {
        dup2(STDIN_FILENO, secret); /* NOLINT(*.Vfork): as programs do */
        execv(list[0], list);
        _exit(1);
    }
    await(child);
    if (number)
        start(VFORK);
    CHECK(close(secret) == 0);
}

SCENARIO(fail_to_start) {
    int secret = open_secret();
    pid_t child = 0;
    CHECK(execv("/no/such/program", list) < 0 && syscall(SYS_execve, 8, list, environ) < 0);
    CHECK(posix_spawn(&child, "/no/such/program", NULL, NULL, list, environ) != 0 && system(NULL));
    if ((child = vfork()) == 0) { /* NOLINT(*.vfork): the call under test */
        execv("/no/such/program", list);
        _exit(0);
    }
    await(child);
    CHECK(close(secret) == 0);
}

SCENARIO(popen_twice) {
    FILE *first = popen("cat", "w");
    start(POPEN);
    CHECK(first && pclose(first) == 0);
}
