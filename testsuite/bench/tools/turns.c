/* Usage: turns FILE COMMAND... [; COMMAND...]...
   Writes to FILE each command's mean CPU milliseconds, a line each, or "failed".

   A busy host changes a program's speed by half from one second to the next. So the commands run
   in turns of a few milliseconds, stopped in between, and all meet the same conditions. Each starts
   again when it ends, until all have ended at least once. Each has a process group, so that a
   profiler that starts the program as its child stops with it, and their times add up. */
#include <err.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_CONTENDERS = 16, TURN_US = 10000 };

struct contender {
    char **command;
    pid_t pid; /* 0 between runs */
    bool has_failed;
    int runs;
    double cpu_ms;
};

static double in_ms(struct timeval time) {
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

static pid_t start_in_own_group(char **command) {
    pid_t pid = 0;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if (posix_spawnp(&pid, command[0], NULL, &attributes, command, environ) != 0)
        errx(1, "cannot start %s", command[0]);
    posix_spawnattr_destroy(&attributes);
    return pid;
}

static void take_turn(struct contender *contender) {
    if (contender->pid)
        killpg(contender->pid, SIGCONT);
    else
        contender->pid = start_in_own_group(contender->command);
    usleep(TURN_US);
    killpg(contender->pid, SIGSTOP);

    int status = 0;
    struct rusage usage;
    if (wait4(contender->pid, &status, WUNTRACED, &usage) < 0)
        err(1, "cannot wait for %s", contender->command[0]);
    if (WIFSTOPPED(status))
        return;
    contender->pid = 0;
    contender->has_failed = status != 0;
    contender->runs++;
    contender->cpu_ms += in_ms(usage.ru_utime) + in_ms(usage.ru_stime);
}

static void compete(struct contender *first, struct contender *end) {
    for (bool all_have_run = false; !all_have_run;) {
        all_have_run = true;
        for (struct contender *contender = first; contender < end; contender++) {
            if (!contender->has_failed)
                take_turn(contender);
            all_have_run &= contender->runs > 0;
        }
    }
    for (struct contender *contender = first; contender < end; contender++)
        if (contender->pid && killpg(contender->pid, SIGKILL) == 0)
            waitpid(contender->pid, NULL, 0);
}

int main(int argc, char **argv) {
    if (argc < 3)
        errx(2, "usage: turns FILE COMMAND... [; COMMAND...]...");
    struct contender contenders[MOST_CONTENDERS] = {{.command = argv + 2}};
    struct contender *end = contenders + 1;
    for (int i = 3; i < argc - 1; i++) {
        if (strcmp(argv[i], ";") != 0)
            continue;
        if (end == contenders + MOST_CONTENDERS)
            errx(2, "%d commands are the limit", MOST_CONTENDERS);
        argv[i] = NULL;
        end++->command = argv + i + 1;
    }
    compete(contenders, end);

    FILE *file = fopen(argv[1], "w");
    if (!file)
        err(1, "%s", argv[1]);
    for (const struct contender *contender = contenders; contender < end; contender++) {
        if (contender->has_failed)
            fputs("failed\n", file);
        else
            fprintf(file, "%.3f\n", contender->cpu_ms / contender->runs);
    }
    if (fclose(file) != 0)
        err(1, "%s", argv[1]);
    return 0;
}
