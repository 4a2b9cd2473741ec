/* Usage: measure FILE TIMES COMMAND...
   Runs COMMAND that many times. Writes to FILE its least CPU time and least elapsed time, both in
   milliseconds, and its peak resident memory in KiB. */
#include <err.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double in_ms(struct timeval time) {
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

static struct rusage run(char **command) {
    pid_t child = 0;
    int status = 0;
    struct rusage usage;
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0)
        errx(1, "cannot start %s", command[0]);
    if (wait4(child, &status, 0, &usage) < 0 || status != 0)
        errx(1, "%s failed, with wait status %d", command[0], status);
    return usage;
}

int main(int argc, char **argv) {
    if (argc < 4)
        errx(2, "usage: measure FILE TIMES COMMAND...");
    double cpu = INFINITY;
    double elapsed = INFINITY;
    long peak = 0;
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        double start = now_ms();
        struct rusage usage = run(argv + 3);
        elapsed = fmin(elapsed, now_ms() - start);
        cpu = fmin(cpu, in_ms(usage.ru_utime) + in_ms(usage.ru_stime));
        peak = usage.ru_maxrss > peak ? usage.ru_maxrss : peak;
    }
    FILE *file = fopen(argv[1], "w");
    if (!file || fprintf(file, "%.3f %.3f %ld\n", cpu, elapsed, peak) < 0 || fclose(file) != 0)
        err(1, "%s", argv[1]);
    return 0;
}
