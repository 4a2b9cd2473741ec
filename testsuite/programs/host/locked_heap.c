/* An allocator that holds its lock across fork, as most do. */
#include "program.h"

#include <pthread.h>
#include <pty.h>
#include <stdbool.h>
#include <sys/wait.h>

static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_heap(void) {
    pthread_mutex_lock(&heap_lock);
}

static void unlock_heap(void) {
    pthread_mutex_unlock(&heap_lock);
}

void libc_free(void *block) __asm__("__libc_free");

void free(void *block) {
    lock_heap();
    libc_free(block);
    unlock_heap();
}

int main(int argc, char **argv) {
    bool wants_terminal = argc > 1 && strcmp(argv[1], "forkpty") == 0;
    int terminal = -1;
    CHECK(pthread_atfork(lock_heap, unlock_heap, unlock_heap) == 0);
    pid_t child = wants_terminal ? forkpty(&terminal, NULL, NULL, NULL) : fork();
    if (child <= 0)
        _exit(child == 0 ? 0 : STATUS_DENIED);
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child);
    return status != 0;
}
