/* Loads a module while `start calls` is half done, and calls it then and afterwards. It also forks
   then. */
#include "../program.h"

#ifdef MODULE
KEEP void in_module(void) {
    NO_TAIL_CALL();
}
#else
#include <dlfcn.h>
#include <link.h>
#include <profplug.h>
#include <pthread.h>
#include <sys/wait.h>

static pthread_t starter;
static void (*in_module)(void);

static void *start_calls(void *unused) {
    char reply[200];
    CHECK(profplug_command("start calls", reply, sizeof reply) == 0);
    return unused;
}

/* The command needs the loader's lock to write its probes, and this thread has that. */
static int load_module(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)object, (void)size, (void)unused;
    CHECK(pthread_create(&starter, NULL, start_calls, NULL) == 0);
    usleep(100000);
    in_module = (void (*)(void))dlsym(dlopen("./module.so", RTLD_NOW), "in_module");
    CHECK(in_module);
    in_module();
    if (fork() == 0)
        _exit(0);
    CHECK(wait(NULL) > 0);
    return 1;
}

int main(void) {
    dl_iterate_phdr(load_module, NULL);
    pthread_join(starter, NULL);
    in_module();
}
#endif
