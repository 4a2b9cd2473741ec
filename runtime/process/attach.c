/* Starting in a process that is already running. */
#include "profplug/attach.h"

#include "base/elf_symbols.h"
#include "base/message.h"
#include "base/recording.h"
#include "base/text.h"
#include "process/start.h"

#include <errno.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED struct pp_attach_result profplug_attach_result;

static bool lies_in(const struct dl_phdr_info *object, const void *start, size_t size) {
    return pp_segment_at(object, PT_LOAD, (uintptr_t)start) &&
           pp_segment_at(object, PT_LOAD, (uintptr_t)start + size - 1);
}

/* A module's constructor saw no PROFPLUG, and did not register. Its bootstrap has no exported name,
   but the loader has filled in its pointer to secure_getenv. */
static int register_if_plugin_built(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size;
    (void)unused;
    struct pp_dynamic dynamic = pp_read_dynamic(object);
    for (size_t i = 0; i < dynamic.data.count; i++) {
        const Elf64_Rela *relocation = &dynamic.data.entries[i];
        const Elf64_Sym *symbol = &dynamic.symbols[ELF64_R_SYM(relocation->r_info)];
        struct pp_bootstrap *bootstrap =
            (struct pp_bootstrap *)(dynamic.bias + relocation->r_offset -
                                    offsetof(struct pp_bootstrap, secure_getenv));
        if (pp_equal(dynamic.names + symbol->st_name, "secure_getenv") &&
            lies_in(object, bootstrap, sizeof *bootstrap) &&
            lies_in(object, bootstrap->anchor, sizeof *bootstrap->anchor) &&
            (uintptr_t)bootstrap->anchor % sizeof(uint32_t) == 0 &&
            bootstrap->anchor->magic == PP_CODE_MAGIC)
            profplug_register(bootstrap);
    }
    return 0;
}

/* The process's stderr may be a client's socket or a log by now, so nothing is written there. */
EXPORTED void profplug_attach(const char *words) {
    int error = errno;
    struct pp_attach_result *result = &profplug_attach_result;
    pp_divert_messages(result->messages, sizeof result->messages);
    if (pp_start_late(words))
        dl_iterate_phdr(register_if_plugin_built, NULL);
    pp_publish(&result->calls_finished, result->calls_finished + 1);
    errno = error;
}
