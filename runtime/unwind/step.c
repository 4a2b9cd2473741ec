#include "unwind/step.h"

static bool value_of(struct pp_unwinder *unwinder, unsigned number, uintptr_t *value) {
    if (unwinder->saved >> number & 1) {
        if (!unwinder->read(unwinder, unwinder->words[number], value))
            return false;
        pp_set_register(unwinder, number, *value);
    }
    *value = unwinder->words[number];
    return unwinder->known >> number & 1;
}

static bool sum_of(struct pp_unwinder *unwinder, struct pp_register_rule register_rule,
                   uintptr_t *sum) {
    if (register_rule.kind < PP_SUM || !value_of(unwinder, register_rule.base, sum))
        return false;
    *sum += (uintptr_t)(intptr_t)register_rule.offset;
    return true;
}

bool pp_step_to_caller(struct pp_unwinder *unwinder, const struct pp_unwind_rule *rule) {
    uintptr_t cfa = 0;
    if (!sum_of(unwinder, rule->cfa, &cfa) ||
        (rule->cfa.kind == PP_LOAD && !unwinder->read(unwinder, cfa, &cfa)))
        return false;
    cfa += (uintptr_t)(intptr_t)rule->cfa_addend;
    pp_set_register(unwinder, PP_BASE_CFA, cfa);

    /* Every rule is in terms of the callee's registers, so none changes until all are done. */
    uintptr_t sums[PP_REGISTER_COUNT];
    uint64_t has_sum = 0;
    unsigned count = rule->register_count;
    for (unsigned i = 0; i < count; i++)
        has_sum |= (uint64_t)sum_of(unwinder, rule->registers[i], &sums[i]) << i;
    pp_set_register(unwinder, PP_SP_REGISTER, cfa);
    for (unsigned i = 0; i < count; i++) {
        struct pp_register_rule register_rule = rule->registers[i];
        if (!(has_sum >> i & 1)) {
            unwinder->known &= ~(1ULL << register_rule.target);
            unwinder->saved &= ~(1ULL << register_rule.target);
        } else if (register_rule.kind == PP_LOAD) {
            pp_place_register(unwinder, register_rule.target, sums[i]);
        } else {
            pp_set_register(unwinder, register_rule.target, sums[i]);
        }
    }

    uintptr_t return_address = 0;
    if (!value_of(unwinder, rule->return_register, &return_address))
        return false;
    unwinder->known &= ~(1ULL << rule->return_register); /* the caller returns elsewhere */
    unwinder->pc = pp_strip_signature(return_address);
    return true;
}
