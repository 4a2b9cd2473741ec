/* Each function ends in a call. Those named jumps_* must keep it a jump, and no other may. */
#include "program.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <threads.h>

int elsewhere(void);
/* Declared again, so that no system header is what keeps their callers. */
/* NOLINTBEGIN(readability-redundant-declaration) */
int dup3(int, int, int);
size_t strlen(const char *);
/* NOLINTEND(readability-redundant-declaration) */

KEEP int jumps_to_own_code(void) {
    return elsewhere();
}
KEEP int jumps_through_pointer(int (*function)(void)) {
    return function();
}
KEEP void *jumps_to_dlopen(const char *path) {
    return dlopen(path, RTLD_NOW);
}
KEEP void *jumps_to_dlsym(const char *name) {
    return dlsym(RTLD_NEXT, name);
}
KEEP int jumps_to_backtrace(void **frames) {
    return backtrace(frames, 8);
}
KEEP __attribute__((constructor)) void jumps_from_constructor_to_dlopen(void) {
    dlopen("absent", RTLD_NOW);
}

KEEP int calls_descriptor_function(int fd) {
    return dup3(fd, 9, 0);
}
KEEP int calls_lock_function(pthread_mutex_t *mutex) {
    return pthread_mutex_lock(mutex);
}
KEEP void calls_heap_function(void *block) {
    free(block);
}
KEEP int calls_library(void) {
    return getpid();
}
KEEP size_t calls_builtin(const char *text) {
    return strlen(text);
}
KEEP __attribute__((constructor)) void calls_from_constructor(void) {
    elsewhere();
}
KEEP __attribute__((destructor)) void calls_from_destructor(void) {
    elsewhere();
}

#define UNUSED __attribute__((unused))
#define HANDLER(name, ...)                                                                         \
    static void name(__VA_ARGS__) {                                                                \
        elsewhere();                                                                               \
    }
HANDLER(calls_from_atexit, void)
HANDLER(calls_from_at_quick_exit, void)
HANDLER(calls_from_on_exit, UNUSED int status, UNUSED void *argument)
HANDLER(calls_from_key_destructor, UNUSED void *value)
HANDLER(calls_from_tss_destructor, UNUSED void *value)

int main(void) {
    static pthread_key_t key;
    static tss_t slot;
    atexit(calls_from_atexit);
    at_quick_exit(calls_from_at_quick_exit);
    on_exit(calls_from_on_exit, NULL);
    pthread_key_create(&key, calls_from_key_destructor);
    tss_create(&slot, calls_from_tss_destructor);
    return elsewhere();
}
