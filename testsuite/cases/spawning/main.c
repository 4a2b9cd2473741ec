/* Children by vfork and posix_spawn change nothing in the parent's recording. Each program that is
   executed, in a child or in this process, has a recording of its own. */
#include "program.h"

#include <spawn.h>
#include <sys/wait.h>

static char *helper[] = {"./program", "helper", NULL};

KEEP int keep(void) {
    return dup(STDIN_FILENO);
}

KEEP void as_helper(void) {
    printf("helper got %d\n", dup(STDIN_FILENO));
}

KEEP void in_vfork_child(int fd, const char *program) {
    close(fd);
    dup2(STDIN_FILENO, 9);
    execv(program, helper);
    _exit(7);
}

static void await(pid_t child, int code) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == code);
}

KEEP void by_vfork(int fd, const char *program, int code) {
    pid_t child = vfork();
    if (child == 0)
        in_vfork_child(fd, program);
    await(child, code);
}

KEEP void by_spawn(int fd) {
    pid_t child;
    posix_spawn_file_actions_t actions;
    CHECK(posix_spawn_file_actions_init(&actions) == 0);
    CHECK(posix_spawn_file_actions_addclose(&actions, fd) == 0);
    CHECK(posix_spawn(&child, helper[0], &actions, NULL, helper, environ) == 0);
    await(child, 0);
}

KEEP void after(void) {
    CHECK(system("exit 3") == 3 << 8 && execv("absent", helper) < 0);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        as_helper();
        return 0;
    }
    int fd = keep();
    by_vfork(fd, argv[0], 0);
    by_vfork(fd, "absent", 7);
    by_spawn(fd);
    after();
    CHECK(execv(argv[0], helper) == 0);
}
