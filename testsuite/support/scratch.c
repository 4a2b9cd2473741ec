/* Starts each test process in a new folder, with the environment that support.h describes.
   Criterion's workers nest their folders in the runner's, so a crashed test leaves nothing. */
#include "environment.h"

#include <err.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX];
static pid_t owner;

static const char *variable_or(const char *name, const char *otherwise) {
    return getenv(name) ? getenv(name) : otherwise;
}

static void set_environment(void) {
    char *path;
    if (asprintf(&path, BUILD_FOLDER "/bin:%s", getenv("PATH")) < 0)
        err(EXIT_FAILURE, "PATH");
    setenv("PATH", path, 1);
    free(path);
    setenv("SCRATCH", folder, 1);
    setenv("SOURCE", SOURCE_FOLDER, 1);
    setenv("PROGRAMS", SOURCE_FOLDER "/testsuite/programs", 1);
    setenv("BUILD", BUILD_FOLDER, 1);
    setenv("PLUGIN", variable_or("TEST_PLUGIN", "-fplugin=" BUILD_FOLDER "/lib/profplug.so"), 1);
    setenv("CC", variable_or("TEST_CC", C_COMPILER), 1);
    setenv("CXX", variable_or("TEST_CXX", CXX_COMPILER), 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    unsetenv("PROFPLUG");
    unsetenv("PROFPLUG_RUNTIME");
    unsetenv("DEBUGINFOD_URLS"); /* Debian's login shells name a public server */
    unsetenv("COLUMNS");
}

__attribute__((constructor)) static void enter_scratch(void) {
    const char *parent = getenv("SCRATCH");
    snprintf(folder, sizeof folder, "%s/test-XXXXXX", parent ? parent : P_tmpdir);
    /* Some tests go on as another user. */
    if (!mkdtemp(folder) || chmod(folder, 0755) != 0 || chdir(folder) != 0)
        err(EXIT_FAILURE, "%s", folder);
    owner = getpid();
    umask(022);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    set_environment();
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

__attribute__((destructor)) static void leave_scratch(void) {
    if (getpid() != owner)
        return;
    if (getenv("KEEP_SCRATCH"))
        warnx("kept %s", folder);
    else
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
