/* Runs a shell test in the folder and environment that scratch.c gives to every test. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    char *arguments[] = {"bash", argv[argc - 1], NULL};
    pid_t shell;
    int status;
    if (posix_spawnp(&shell, "bash", NULL, NULL, arguments, environ) != 0 ||
        waitpid(shell, &status, 0) != shell)
        return EXIT_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
