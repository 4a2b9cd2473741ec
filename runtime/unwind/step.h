/* Stepping from a frame to its caller's. Memory is read only through a callback, and only when a
   value is needed. So what is read is exactly what decided the path. */
#ifndef PROFPLUG_RUNTIME_UNWIND_STEP_H
#define PROFPLUG_RUNTIME_UNWIND_STEP_H

#include "unwind/rule.h"

struct pp_unwinder {
    bool (*read)(struct pp_unwinder *unwinder, uintptr_t address, uintptr_t *value);
    uintptr_t pc;
    /* These have a bit for each register. If it is `known`, its word is its value. If it is
       `saved`, its word is the address that holds the value. The last word is the CFA of the frame
       just left. */
    uint64_t known, saved;
    uintptr_t words[PP_REGISTER_COUNT + 1];
};

PP_INLINE void pp_set_register(struct pp_unwinder *unwinder, unsigned number, uintptr_t value) {
    unwinder->words[number] = value;
    unwinder->known |= 1ULL << number;
    unwinder->saved &= ~(1ULL << number);
}

PP_INLINE void pp_place_register(struct pp_unwinder *unwinder, unsigned number, uintptr_t address) {
    unwinder->words[number] = address;
    unwinder->known &= ~(1ULL << number);
    unwinder->saved |= 1ULL << number;
}

/* Follows RULE, of a called frame or a signal frame. False if that takes a register that is unknown
   or memory that cannot be read. */
bool pp_step_to_caller(struct pp_unwinder *unwinder, const struct pp_unwind_rule *rule);

#endif
