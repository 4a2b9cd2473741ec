/* Loads the module that starts the runtime. Another thread forks as soon as the recording exists,
   which is well before that start is over. */
#include "../program.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/wait.h>

enum { CHILDREN = 8 };

static int stop_at_first(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)object, (void)size, (void)unused;
    return 1;
}

static void act_as_child(void) {
    alarm(10);
    dl_iterate_phdr(stop_at_first, NULL); /* it hangs if the loader's lock was held at the fork */
    close(dup(0));
    exit(0);
}

static void *fork_children(void *unused) {
    char path[64];
    snprintf(path, sizeof path, "rec/%d.prof", getpid());
    while (access(path, F_OK) != 0)
        continue;
    for (int i = 0; i < CHILDREN; i++)
        if (fork() == 0)
            act_as_child();
    return unused;
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, fork_children, NULL) == 0);
    CHECK(dlopen("./module.so", RTLD_NOW));
    pthread_join(thread, NULL);
    for (int status; wait(&status) > 0;)
        CHECK(status == 0);
}
