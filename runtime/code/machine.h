/* What only a look at machine code can tell. Each processor has its own machine_*.c. */
#ifndef PROFPLUG_RUNTIME_MACHINE_H
#define PROFPLUG_RUNTIME_MACHINE_H

#include "base/elf_symbols.h"
#include "unwind/rule.h"

/* Where the call that returns to RETURN_ADDRESS in IMAGE went, through any PLT stub; or 0 if it
   went through a pointer. On x86-64 such a call can look like a direct one, so believe the result
   only if a function starts there. */
uintptr_t pp_direct_callee(const struct dl_phdr_info *image, uintptr_t return_address);

/* The same for the jump that starts at ADDRESS. */
uintptr_t pp_direct_jump_target(const struct dl_phdr_info *image, uintptr_t address);

/* The rule of the kernel's signal frame, if the code at PC returns from a handler and has no unwind
   information of its own; else null. Call it only while signals are blocked. */
const struct pp_unwind_rule *pp_signal_return_rule(uintptr_t pc);

/* The rule within the stubs that probes lead through. */
extern const struct pp_unwind_rule pp_stub_rule;

/* The SIZE bytes at ADDRESS if IMAGE has them in a readable segment, else null. */
static inline const void *pp_bytes_in(const struct dl_phdr_info *image, uintptr_t address,
                                      size_t size) {
    const Elf64_Phdr *segment = pp_segment_at(image, PT_LOAD, address);
    bool has_all = segment && (segment->p_flags & PF_R) &&
                   segment == pp_segment_at(image, PT_LOAD, address + size - 1);
    return has_all ? (const void *)address : NULL;
}

static inline uintptr_t pp_word_in(const struct dl_phdr_info *image, uintptr_t address) {
    const uintptr_t *word =
        address % sizeof *word ? NULL : pp_bytes_in(image, address, sizeof *word);
    return word ? *word : 0;
}

#endif
