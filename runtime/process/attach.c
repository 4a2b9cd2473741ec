/* Starting in a process that is already running. */
#include "profplug/attach.h"

#include "base/elf_symbols.h"
#include "base/message.h"
#include "base/text.h"
#include "code/loader_lock.h"
#include "cpu/restarts.h"
#include "process/start.h"

#include <errno.h>
#include <sys/auxv.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED struct pp_attach_result profplug_attach_result;

static bool lies_in(const struct dl_phdr_info *object, const void *start, size_t size) {
    return pp_segment_at(object, PT_LOAD, (uintptr_t)start) &&
           pp_segment_at(object, PT_LOAD, (uintptr_t)start + size - 1);
}

/* A module's constructor saw no PROFPLUG, and so did not register. Its bootstrap has no exported
   name, but can be found by the relocation of its pointer to secure_getenv. */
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

/* A signal may have come while `attach` had borrowed the thread. It would have interrupted the
   system call that the thread is about to go back to, so this makes that call fail with EINTR. */
static void let_signals_end_wait(void) {
    enum { FARTHEST = 32 << 10 };
    uint64_t mask = 0;
    pp_syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof mask);
    if ((mask & PP_BORROWED_MASK) != PP_BORROWED_MASK)
        return;
    pp_page_size = getauxval(AT_PAGESZ);
    uintptr_t start = (uintptr_t)__builtin_frame_address(0), end = start;
    while (end - start < FARTHEST && pp_can_read((const void *)end, 1))
        end = pp_round_up(end + 1, pp_page_size);
    for (uintptr_t at = start; at + 2 * sizeof at <= end; at += 2 * sizeof at) {
        ucontext_t *context = (ucontext_t *)at;
        uint64_t mark = (uintptr_t)context->uc_link ^ at;
        if (mark == PP_CALL_OBEYS_SA_RESTART || mark == PP_CALL_ENDS_FOR_ANY_HANDLER) {
            context->uc_link = NULL;
            pp_end_call_if_signalled(context, mark == PP_CALL_OBEYS_SA_RESTART);
            return;
        }
    }
}

/* This is the last that the runtime can do in the call that loads it. */
__attribute__((constructor)) static void finish_loading(void) {
    let_signals_end_wait();
    pp_publish(&profplug_attach_result.loaded_mark, PP_LOADED_MARK);
}

/* The process's stderr may be a client's socket or a log by now, so nothing is written there. */
EXPORTED void profplug_attach(const char *words) {
    int error = errno;
    struct pp_attach_result *result = &profplug_attach_result;
    pp_divert_messages(result->messages, sizeof result->messages);
    pp_hold_forks();
    if (pp_start_late(words))
        dl_iterate_phdr(register_if_plugin_built, NULL);
    pp_release_forks();
    let_signals_end_wait();
    pp_publish(&result->calls_finished, result->calls_finished + 1);
    errno = error;
}
