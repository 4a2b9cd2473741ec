/* How to get from a frame to its caller's, for one instruction. This is DWARF's call frame
   information reduced to a few equations. The canonical frame address, or CFA, is the stack pointer
   before the call:

       higher addresses   | the caller's frame |
                   CFA -> +--------------------+
                          | return address     |   x86-64: at CFA - 8
                          | saved registers    |
                          | locals             |
                    sp -> +--------------------+   so CFA = sp + a constant, or fp + a constant */
#ifndef PROFPLUG_RUNTIME_UNWIND_RULE_H
#define PROFPLUG_RUNTIME_UNWIND_RULE_H

#include "base/system.h"

/* A register rule says how to find the value that one register had in the caller. Its base is a
   DWARF register number, or PP_BASE_CFA. */
enum { PP_BASE_CFA = PP_REGISTER_COUNT };

enum pp_register_rule_kind {
    PP_UNCHANGED,   /* the caller's value is the callee's */
    PP_UNDEFINED,   /* the caller's value is lost */
    PP_UNSUPPORTED, /* it would take more than these equations */
    PP_SUM,         /* value = base + offset */
    PP_LOAD,        /* value = *(base + offset) */
};

struct pp_register_rule {
    uint8_t kind; /* enum pp_register_rule_kind */
    uint8_t base;
    uint8_t target; /* the register that it gives */
    int32_t offset;
};

enum pp_frame_kind {
    PP_NO_UNWIND_INFO,
    PP_CALLED_FRAME,
    PP_SIGNAL_FRAME,    /* the next frame was interrupted, and is not at a call */
    PP_OUTERMOST_FRAME, /* it has no caller */
};

struct pp_unwind_rule {
    uint8_t kind; /* enum pp_frame_kind */
    uint8_t return_register;
    uint8_t register_count;
    int32_t cfa_addend; /* CFA = what `cfa` gives + cfa_addend */
    struct pp_register_rule cfa;
    /* Only for registers that change. A stored rule has room for just register_count of them. */
    struct pp_register_rule registers[PP_REGISTER_COUNT];
};

PP_INLINE size_t pp_size_of_rule(const struct pp_unwind_rule *rule) {
    return offsetof(struct pp_unwind_rule, registers) +
           rule->register_count * sizeof *rule->registers;
}

#endif
