#include "probes/patch.h"

#include "base/message.h"
#include "base/recording.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    ENTRY_HOOK_WORDS = PP_WORD_CALLS | PP_WORD_TRACE_CALLS | PP_WORD_CONTROL,
    EXIT_HOOK_WORDS = PP_WORD_TIME | PP_WORD_TRACE_CALLS | PP_WORD_CONTROL,
};

struct patcher {
    struct pp_loaded_module *module;
    uint32_t words;
    bool is_idle;
    size_t probe_count;
    uint8_t
        *entries; /* a bit for each byte of the module: whether a probed function starts there */
    uint8_t *next_stub;
};

static bool is_probe(enum pp_item kind) {
    return kind >= PP_ITEM_ENTER;
}

static bool is_within_reach(const struct pp_loaded_module *module, uintptr_t start, size_t size) {
    uintptr_t low = start < module->start ? start : module->start;
    uintptr_t high = start + size > module->end ? start + size : module->end;
    return high - low < pp_stub_reach;
}

/* Below the module for choice, where the program's heap will not grow into it. */
static long map_stubs(const struct pp_loaded_module *module, size_t size) {
    enum { TRIES = 64 };
    uintptr_t below = (module->start - size) & ~(pp_page_size - 1);
    for (size_t i = 0; i < 2 * TRIES; i++) {
        size_t step = pp_stub_reach / TRIES;
        uintptr_t hint = i < TRIES ? below - i * step : module->end + (2 * TRIES - 1 - i) * step;
        long start =
            pp_syscall(SYS_mmap, hint & ~(pp_page_size - 1), size,
                       PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start < 0 || is_within_reach(module, (uintptr_t)start, size))
            return start;
        pp_unmap_pages((void *)start, size);
    }
    return -ENOMEM;
}

/* The code stays executable throughout, for any thread that is running it. */
static long protect_code(const struct pp_loaded_module *module, int extra) {
    long result = 0;
    for (size_t i = 0; i < module->object.dlpi_phnum && result == 0; i++) {
        const Elf64_Phdr *segment = &module->object.dlpi_phdr[i];
        uintptr_t start = module->object.dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            result = pp_protect(start, start + segment->p_memsz, pp_protection_of(segment) | extra);
    }
    return result;
}

static void survey_function(struct patcher *patcher, const struct pp_code *code) {
    size_t start = 0;
    for (struct pp_item_reader item = pp_read_items(code); pp_next_item(&item);) {
        patcher->probe_count += is_probe(item.kind);
        if (item.kind == PP_ITEM_RANGE)
            start = (uintptr_t)item.address - patcher->module->start;
        if (item.kind == PP_ITEM_ENTER)
            patcher->entries[start / 8] |= 1 << start % 8;
    }
}

static bool leads_to_probed_function(const struct patcher *patcher, const uint8_t *jump) {
    size_t target = pp_jump_target(jump) - patcher->module->start;
    return target < patcher->module->end - patcher->module->start &&
           (patcher->entries[target / 8] >> target % 8 & 1);
}

static enum pp_hook hook_for(const struct patcher *patcher, const struct pp_item_reader *item) {
    switch (item->kind) {
    case PP_ITEM_ENTER:
        return PP_HOOK_ENTER;
    case PP_ITEM_EXIT:
        return PP_HOOK_EXIT;
    case PP_ITEM_RESYNC:
        return PP_HOOK_RESYNC;
    case PP_ITEM_TAIL:
        if (leads_to_probed_function(patcher, item->address + item->size))
            return PP_HOOK_TAIL_TO_PROBED;
        return PP_HOOK_TAIL;
    default:
        return PP_HOOK_TAIL;
    }
}

static bool is_untouched(const struct pp_code *code) {
    for (struct pp_item_reader item = pp_read_items(code); pp_next_item(&item);)
        if (is_probe(item.kind) && !pp_room_is_untouched(item.address, item.size))
            return false;
    return true;
}

static void patch_function(struct patcher *patcher, uint32_t function) {
    const struct pp_code *code = pp_code_of(function);
    bool is_brief = code->flags & PP_CODE_IS_BRIEF;
    if (is_brief && !(patcher->words & (ENTRY_HOOK_WORDS | PP_WORD_CPU)))
        return;
    if (!is_untouched(code)) {
        pp_lose(PP_LOSS_PROBES, 1);
        return;
    }
    bool inline_entry = patcher->is_idle && !(patcher->words & ENTRY_HOOK_WORDS);
    bool inline_exit = patcher->is_idle && !(patcher->words & EXIT_HOOK_WORDS);
    bool counts_only =
        is_brief &&
        (patcher->words & (ENTRY_HOOK_WORDS | EXIT_HOOK_WORDS | PP_WORD_CPU)) == PP_WORD_CALLS;
    struct pp_probe probe = {.function = function,
                             .slots = patcher->module->bootstrap->hooks,
                             .stub = patcher->next_stub};
    for (struct pp_item_reader item = pp_read_items(code);
         pp_next_item(&item) && probe.hook != PP_HOOK_COUNT;) {
        if (!is_probe(item.kind))
            continue;
        probe.kind = item.kind;
        probe.site = item.address;
        probe.room = item.size;
        probe.hook = hook_for(patcher, &item);
        probe.may_be_inline = inline_exit && probe.hook != PP_HOOK_TAIL;
        if (probe.hook == PP_HOOK_ENTER) {
            probe.may_be_inline = inline_entry;
            probe.is_brief = is_brief && inline_entry && pp_fits_leaf_probe(item.size);
            probe.hook =
                counts_only && pp_fits_leaf_probe(item.size) ? PP_HOOK_COUNT : PP_HOOK_ENTER;
        }
        pp_write_probe(&probe);
    }
    patcher->next_stub = probe.stub;
}

static long patch_all(struct patcher *patcher) {
    struct pp_loaded_module *module = patcher->module;
    PP_FOR_EACH_FUNCTION(function, module) {
        survey_function(patcher, pp_code_of(function));
    }
    if (!patcher->probe_count)
        return 0;
    size_t size = patcher->probe_count * pp_largest_stub;
    long stubs = map_stubs(module, size);
    if (stubs < 0)
        return stubs;
    module->stubs = patcher->next_stub = (uint8_t *)stubs;
    module->stubs_size = size;
    long result = pp_prepare_hooks();
    if (result == 0)
        result = protect_code(module, PROT_WRITE);
    if (result == 0) {
        PP_FOR_EACH_FUNCTION(function, module) {
            patch_function(patcher, function);
        }
    }
    protect_code(module, 0);
    pp_protect((uintptr_t)stubs, (uintptr_t)stubs + size, PROT_READ | PROT_EXEC);
    return result;
}

void pp_patch_module(struct pp_loaded_module *module, uint32_t words, bool is_idle) {
    static bool has_complained;
    size_t entries_size = (module->end - module->start) / 8 + 1;
    struct patcher patcher = {module, words, is_idle, .entries = pp_map_pages(entries_size)};
    long result = -ENOMEM;
    if (patcher.entries) {
        uint64_t mask = pp_block_signals(); /* a handler must not meet a function half patched */
        result = patch_all(&patcher);
        pp_restore_signals(mask);
        pp_unmap_pages(patcher.entries, entries_size);
    }
    if (result == 0)
        return;
    pp_lose(PP_LOSS_PROBES, module->function_count);
    if (!has_complained)
        pp_say("cannot write probes into the program's code: ", pp_error_text(result),
               "; descriptors, locks and heap blocks get a function and line, but no call path");
    has_complained = true;
}
