/* daemon() forks, leaves the folder and replaces the standard descriptors inside libc. _Fork runs
   no fork handler. */
#include "program.h"

#include <sys/prctl.h>
#include <sys/wait.h>

KEEP void serve(void) {
    closefrom(3);
    CHECK(dup(STDIN_FILENO) == 3);
}

KEEP void bare_child(void) {
    CHECK(dup(STDIN_FILENO) == 3);
}

int main(void) {
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    if (fork() == 0) {
        CHECK(daemon(0, 0) == 0);
        serve();
        return 0;
    }
    if (_Fork() == 0) {
        bare_child();
        _exit(0);
    }
    int children = 0;
    for (int status; wait(&status) > 0; children++)
        CHECK(status == 0);
    printf("%d children\n", children);
    return 0;
}
