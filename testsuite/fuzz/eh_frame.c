/* Takes the input for an .eh_frame_hdr and the .eh_frame after it, and steps out of its functions.
 */
#include "unwind/instructions.h"
#include "unwind/step.h"

#include <stdlib.h>

enum { MOST_WORDS_TRIED = 128 };

static void insist(bool holds) {
    if (!holds)
        abort();
}

static bool read_made_up_stack(struct pp_unwinder *unwinder, uintptr_t address, uintptr_t *value) {
    (void)unwinder;
    *value = address + sizeof address;
    return address % sizeof address == 0;
}

static void step_out_of(const struct pp_unwind_tables *tables, uintptr_t pc) {
    struct pp_fde fde;
    struct pp_unwind_rule rule;
    if (!pp_find_fde(tables, pc, &fde))
        return;
    pp_derive_rule(&fde, pc, &rule);
    insist(rule.register_count <= PP_REGISTER_COUNT && rule.kind <= PP_OUTERMOST_FRAME);
    if (rule.kind != PP_CALLED_FRAME && rule.kind != PP_SIGNAL_FRAME)
        return;
    struct pp_unwinder unwinder = {.read = read_made_up_stack, .pc = pc};
    pp_set_register(&unwinder, PP_SP_REGISTER, 0x1000);
    pp_place_register(&unwinder, PP_FP_REGISTER, 0x2000);
    pp_step_to_caller(&unwinder, &rule);
}

/* The index gives each function's start as a distance from the header, so any word may be one. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct pp_unwind_tables tables = {data, data, data + size};
    struct pp_bytes words = {data, data + size, false};
    for (int tried = 0; tried < MOST_WORDS_TRIED && pp_has_bytes(&words); tried++) {
        uintptr_t start = (uintptr_t)data + pp_take_signed(&words, 4);
        for (uintptr_t distance = 1; distance <= 256; distance *= 4)
            step_out_of(&tables, start + distance - 1);
    }
    return 0;
}
