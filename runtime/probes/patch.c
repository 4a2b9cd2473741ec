#include "probes/patch.h"

#include "base/blind_spots.h"
#include "base/message.h"
#include "base/recording.h"
#include "code/loader_lock.h"
#include "probes/choice.h"
#include "probes/names.h"
#include "probes/tail_calls.h"

#include <errno.h>
#include <sys/mman.h>

static bool is_within_reach(const struct pp_loaded_module *module, uintptr_t start, size_t size) {
    uintptr_t low = start < module->object.start ? start : module->object.start;
    uintptr_t high = start + size > module->object.end ? start + size : module->object.end;
    return high - low < pp_stub_reach;
}

/* Tries addresses below the module first, since the program's heap grows above it. */
static long map_stubs(const struct pp_loaded_module *module, size_t size) {
    enum { TRIES = 64 };
    uintptr_t below = (module->object.start - size) & ~(pp_page_size - 1);
    for (size_t i = 0; i < 2 * TRIES; i++) {
        size_t step = pp_stub_reach / TRIES;
        uintptr_t hint =
            i < TRIES ? below - i * step : module->object.end + (2 * TRIES - 1 - i) * step;
        long start =
            pp_syscall(SYS_mmap, hint & ~(pp_page_size - 1), size,
                       PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start < 0 || is_within_reach(module, (uintptr_t)start, size))
            return start;
        pp_unmap_pages((void *)start, size);
    }
    return -ENOMEM;
}

/* The code stays executable throughout, for any thread that is running it. Changing its protection
   interrupts every processor that runs one, which then fetches its instructions afresh. */
static long protect_code(const struct pp_loaded_module *module, int extra) {
    const struct dl_phdr_info *image = &module->object.image;
    uintptr_t stubs = (uintptr_t)module->stubs;
    long result = pp_protect(stubs, stubs + module->stubs_size, PROT_READ | PROT_EXEC | extra);
    for (size_t i = 0; i < image->dlpi_phnum && result == 0; i++) {
        const Elf64_Phdr *segment = &image->dlpi_phdr[i];
        uintptr_t start = image->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            result = pp_protect(start, start + segment->p_memsz,
                                pp_protection_of(image, segment) | extra);
    }
    return result;
}

/* Moves PROBE to the next of a function's. A jump to the function's own split-off part needs
   no probe, since that part continues the same call. */
static bool next_probe(struct pp_item_reader *item, struct pp_probe *probe) {
    while (pp_next_item(item)) {
        if (!pp_is_probe(item->kind) || item->kind == PP_ITEM_PART_TAIL)
            continue;
        *probe = (struct pp_probe){item->kind,   item->address,     item->size,
                                   probe->stubs, probe->number + 1, probe->words};
        return true;
    }
    return false;
}

#define FOR_EACH_PROBE(probe, function)                                                            \
    for (struct pp_item_reader item = pp_read_items(pp_code_of(function));                         \
         next_probe(&item, &(probe));)

struct plan {
    size_t probe_count, functions_wanted;
    bool has_changes;
};

static void choose_functions(struct pp_loaded_module *module) {
    PP_FOR_EACH_FUNCTION(number, module) {
        struct pp_item_reader item = pp_read_items(pp_code_of(number));
        bool has_room = next_probe(&item, &(struct pp_probe){0});
        pp_function_numbered(number)->wanted_for =
            has_room ? pp_words_for_function(pp_code_of(number)) : 0;
    }
    pp_plan_slow_calls(module);
}

/* Decides which words each function will have probes for. */
static struct plan make_plan(struct pp_loaded_module *module) {
    struct plan plan = {0};
    struct pp_probe probe = {0};
    choose_functions(module);
    PP_FOR_EACH_FUNCTION(number, module) {
        struct pp_loaded_function *function = pp_function_numbered(number);
        bool is_free = true;
        FOR_EACH_PROBE(probe, number) {
            is_free &= function->probed_for || pp_room_is_free(&probe);
        }
        if (function->wanted_for && !is_free) {
            pp_lose(PP_LOSS_PROBES, 1);
            function->wanted_for = 0;
        }
        plan.functions_wanted += function->wanted_for && !function->probed_for;
        plan.has_changes |= function->wanted_for != function->probed_for;
    }
    plan.probe_count = probe.number;
    return plan;
}

static void take_step(const struct pp_loaded_module *module, int step) {
    bool is_last = step == PP_PATCH_STEPS - 1;
    struct pp_probe probe = {.stubs = module->stubs};
    PP_FOR_EACH_FUNCTION(number, module) {
        struct pp_loaded_function *function = pp_function_numbered(number);
        bool had_probes = function->probed_for;
        probe.words = function->wanted_for;
        if (is_last)
            pp_publish(&function->probed_for, function->wanted_for);
        FOR_EACH_PROBE(probe, number) {
            if (function->wanted_for && !had_probes)
                pp_insert_probe(&probe, step);
            else if (!function->wanted_for && had_probes && is_last)
                pp_remove_probe(&probe);
        }
    }
}

static long make_stubs(struct pp_loaded_module *module, size_t probe_count) {
    size_t size = pp_size_of_stubs(probe_count);
    long stubs = map_stubs(module, size);
    if (stubs < 0)
        return stubs;
    pp_write_shared_stubs((uint8_t *)stubs);
    module->stubs_size = size;
    pp_publish(&module->stubs, (uint8_t *)stubs);
    return 0;
}

static long carry_out(struct pp_loaded_module *module, struct plan plan) {
    long result = module->stubs ? 0 : make_stubs(module, plan.probe_count);
    if (result == 0 && !pp_name_functions(module))
        result = -ENOSPC;
    for (int step = 0; step < PP_PATCH_STEPS && result == 0; step++) {
        if ((result = protect_code(module, PROT_WRITE)) == 0)
            take_step(module, step);
        protect_code(module, 0);
    }
    return result;
}

void pp_patch_module(struct pp_loaded_module *module) {
    static bool has_complained;
    if (!(pp_words_of_probes & PP_PROBED_WORDS) && !module->stubs)
        return;
    pp_enter_critical();
    struct plan plan = make_plan(module);
    long result = plan.has_changes ? carry_out(module, plan) : 0;
    if (result < 0) {
        /* Probes that could not be taken out do nothing once their function has no words. */
        PP_FOR_EACH_FUNCTION(number, module) {
            struct pp_loaded_function *function = pp_function_numbered(number);
            function->probed_for = function->probed_for ? function->wanted_for : 0;
        }
        pp_lose(PP_LOSS_PROBES, plan.functions_wanted);
        pp_add_blind_spot(PP_BLIND_NO_PROBES, plan.functions_wanted ? PP_PROBED_WORDS : 0);
    }
    /* A full recording has had its own message. */
    if (result < 0 && plan.functions_wanted && !has_complained && !pp_recording_is_full()) {
        has_complained = true;
        pp_say("cannot write probes into the program's code: ", pp_error_text(result),
               "; calls are not counted, timed or traced");
    }
    pp_leave_critical();
}

/* The new generation comes first. A thread that meets a probe then waits for the critical section,
   and never sees some modules changed and others not. */
static void patch_all(void) {
    pp_enter_critical();
    __atomic_add_fetch(&pp.generations.probes, 1, __ATOMIC_SEQ_CST);
    pp_words_of_probes = pp.counting;
    pp_drop_unloaded_modules();
    pp_forget_matches();
    PP_FOR_EACH_MODULE(module) {
        pp_patch_module(module);
    }
    pp_leave_critical();
}

void pp_patch_all_modules(void) {
    pp_hold_loader_for(patch_all);
}
