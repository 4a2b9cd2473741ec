/* Fork handlers that are older than the runtime load modules, before the fork and in the child.
   Each module has one function, which is named as the module is. */
#include "../program.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>

#ifdef NAME
void NAME(void) {}
#else
enum { MOST_SLEEPS = 400 }; /* to wait for one's own fork would take 500 */

static void (*function)(void);

static void load(const char *name) {
    char path[32];
    struct rusage usage;
    snprintf(path, sizeof path, "./%s.so", name);
    CHECK((function = (void (*)(void))dlsym(dlopen(path, RTLD_NOW), name)));
    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0 && usage.ru_nvcsw < MOST_SLEEPS);
}

static void before_fork(void) {
    load("shared");
}

static void in_child(void) {
    load("childs");
}

int main(void) {
    CHECK(pthread_atfork(before_fork, NULL, in_child) == 0);
    load("first");
    if (fork() != 0) {
        int status = -1;
        CHECK(wait(&status) > 0 && status == 0);
        load("parents");
    }
    function();
}
#endif
