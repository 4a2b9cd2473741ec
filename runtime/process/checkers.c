/* Why the runtime keeps away from them: a thread checker sees no lock order where a wrapper takes a
   lock by a try, and reports the runtime's own synchronisation as races. Memcheck reports lost
   blocks in the runtime's tables. AddressSanitizer would show a wrapper as the caller of malloc. */
#include "process/checkers.h"

#include "base/text.h"

#include <link.h>

#define LANDMARK(symbol) __asm__(symbol) __attribute__((weak))

void thread_sanitizer(void) LANDMARK("__tsan_init");
void memory_sanitizer(void) LANDMARK("__msan_init");
void address_sanitizer(void) LANDMARK("__asan_init");
void tagging_sanitizer(void) LANDMARK("__hwasan_init");
void leak_sanitizer(void) LANDMARK("__lsan_do_leak_check");

/* A tool that replaces some of libc's functions has a library of its own. Callgrind has none. */
static int is_valgrind_tool(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    (void)data;
    const char *name = pp_base_name(object->dlpi_name);
    return pp_starts_with(name, "vgpreload_") && !pp_starts_with(name, "vgpreload_core");
}

static int is_valgrind_core(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    (void)data;
    return pp_starts_with(pp_base_name(object->dlpi_name), "vgpreload_core");
}

bool pp_is_under_valgrind(void) {
    return dl_iterate_phdr(is_valgrind_core, NULL);
}

bool pp_must_stand_aside(enum pp_blind_spot *which) {
    *which = thread_sanitizer || memory_sanitizer ? PP_BLIND_SANITIZER : PP_BLIND_VALGRIND;
    return *which == PP_BLIND_SANITIZER || dl_iterate_phdr(is_valgrind_tool, NULL);
}

bool pp_has_heap_checker(void) {
    return address_sanitizer || tagging_sanitizer || leak_sanitizer;
}
