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

enum valgrind { NO_VALGRIND, VALGRIND_CORE, VALGRIND_REPLACING_LIBC };

/* Every tool preloads the core's library. One that replaces some of libc's functions adds its own,
   and callgrind does not. */
static int note_valgrind_library(struct dl_phdr_info *object, size_t size, void *found) {
    (void)size;
    const char *name = pp_base_name(object->dlpi_name);
    if (pp_starts_with(name, "vgpreload_"))
        *(enum valgrind *)found =
            pp_starts_with(name, "vgpreload_core") ? VALGRIND_CORE : VALGRIND_REPLACING_LIBC;
    return *(enum valgrind *)found == VALGRIND_REPLACING_LIBC;
}

static enum valgrind find_valgrind(void) {
    enum valgrind found = NO_VALGRIND;
    dl_iterate_phdr(note_valgrind_library, &found);
    return found;
}

bool pp_is_under_valgrind(void) {
    return find_valgrind() != NO_VALGRIND;
}

bool pp_must_stand_aside(enum pp_blind_spot *which) {
    *which = thread_sanitizer || memory_sanitizer ? PP_BLIND_SANITIZER : PP_BLIND_VALGRIND;
    return *which == PP_BLIND_SANITIZER || find_valgrind() == VALGRIND_REPLACING_LIBC;
}

bool pp_has_heap_checker(void) {
    return address_sanitizer || tagging_sanitizer || leak_sanitizer;
}
