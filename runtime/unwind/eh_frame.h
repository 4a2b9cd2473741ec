/* Finding the description of a function's frames in an object's .eh_frame. */
#ifndef PROFPLUG_RUNTIME_UNWIND_EH_FRAME_H
#define PROFPLUG_RUNTIME_UNWIND_EH_FRAME_H

#include "unwind/bytes.h"

/* An object's .eh_frame_hdr, which may be null, and the memory that the tables may refer to. */
struct pp_unwind_tables {
    const uint8_t *header;
    const uint8_t *start, *end;
};

/* A frame description entry, with what it needs of its common information entry. */
struct pp_fde {
    uintptr_t function_start;
    uint64_t code_alignment, data_alignment, return_register;
    bool is_signal_frame;
    struct pp_bytes initial_instructions, instructions;
};

/* False if no valid entry covers the instruction at PC. */
bool pp_find_fde(const struct pp_unwind_tables *tables, uintptr_t pc, struct pp_fde *fde);

#endif
