#include "scenarios.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/wait.h>

KEEP static void leak(void) {
    CHECK(open("/dev/null", O_RDONLY) >= 0);
}

SCENARIO(replace_stderr) {
    CHECK(close(STDERR_FILENO) == 0 && creat("data", 0600) == STDERR_FILENO);
    CHECK(write(STDERR_FILENO, "precious", 8) == 8);
}

SCENARIO(wander_off) {
    CHECK(chdir("/") == 0);
    closefrom(0);
    if (fork() > 0)
        wait(NULL);
    leak();
}

/* Leaks, and ends in the way chosen: by a signal, or if that is not positive, by a call. */
SCENARIO(end) {
    leak();
    if (number > 0)
        raise((int)number);
    void (*const ends[])(int) = {exit, _exit, quick_exit};
    ends[-number](5);
}

SCENARIO(tell_if_privileged) {
    printf("%lu", getauxval(AT_SECURE));
}

SCENARIO(replace_recording) {
    CHECK(rename("out.prof", "moved.prof") == 0 && rename("data", "out.prof") == 0);
    leak();
}
