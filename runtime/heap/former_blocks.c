#include "heap/former_blocks.h"

static PP_PER_RECORDING struct pp_word_set former;
static PP_PER_RECORDING int32_t moving;

void pp_note_former_block(uintptr_t address, uint64_t size) {
    address &= PP_ADDRESS_MASK;
    pp_change_words(&former, address, address + size, true);
}

void pp_forget_former_blocks(uintptr_t start, uintptr_t end) {
    if (pp_load(&former.root))
        pp_change_words(&former, start & PP_ADDRESS_MASK, end & PP_ADDRESS_MASK, false);
}

void pp_distrust_former_blocks(void) {
    former.is_wrong = true;
}

void pp_count_moving_blocks(int change) {
    pp_shared_add(&moving, change);
}

const struct pp_word_set *pp_former_blocks(void) {
    static const struct pp_word_set none;
    return former.is_wrong || moving ? &none : &former;
}
