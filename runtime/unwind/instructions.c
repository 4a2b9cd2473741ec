#include "unwind/instructions.h"

#include "base/text.h"
#include "unwind/expression.h"

enum {
    DW_CFA_nop = 0x00,
    DW_CFA_advance_loc1 = 0x02,
    DW_CFA_advance_loc2 = 0x03,
    DW_CFA_advance_loc4 = 0x04,
    DW_CFA_offset_extended = 0x05,
    DW_CFA_restore_extended = 0x06,
    DW_CFA_undefined = 0x07,
    DW_CFA_same_value = 0x08,
    DW_CFA_register = 0x09,
    DW_CFA_remember_state = 0x0a,
    DW_CFA_restore_state = 0x0b,
    DW_CFA_def_cfa = 0x0c,
    DW_CFA_def_cfa_register = 0x0d,
    DW_CFA_def_cfa_offset = 0x0e,
    DW_CFA_def_cfa_expression = 0x0f,
    DW_CFA_expression = 0x10,
    DW_CFA_offset_extended_sf = 0x11,
    DW_CFA_def_cfa_sf = 0x12,
    DW_CFA_def_cfa_offset_sf = 0x13,
    DW_CFA_val_offset = 0x14,
    DW_CFA_val_offset_sf = 0x15,
    DW_CFA_val_expression = 0x16,
    DW_CFA_AARCH64_negate_ra_state_with_pc = 0x2c,
    DW_CFA_AARCH64_negate_ra_state = 0x2d,
    DW_CFA_GNU_args_size = 0x2e,
    /* These carry an operand in their low bits. */
    DW_CFA_advance_loc = 0x40,
    DW_CFA_offset = 0x80,
    DW_CFA_restore = 0xc0,
    OPERAND_BITS = 0x3f,
    MOST_REMEMBERED = 8,
};

struct row {
    struct pp_term cfa;
    /* These are kept even while an expression defines the CFA, because a later instruction may set
       one of them and rely on the other. */
    uint64_t cfa_register, cfa_offset;
    struct pp_register_rule registers[PP_REGISTER_COUNT];
};

static struct {
    const struct pp_fde *fde;
    uintptr_t pc, location;
    struct row row, initial, remembered[MOST_REMEMBERED];
    unsigned remembered_count;
} state;

static uint64_t take_offset(struct pp_bytes *bytes, bool is_signed) {
    return pp_take_leb128(bytes, is_signed) * state.fde->data_alignment;
}

static struct pp_term take_expression(struct pp_bytes *bytes, bool starts_with_cfa) {
    return pp_simplify_expression(pp_take_counted_bytes(bytes), state.pc, starts_with_cfa);
}

static struct pp_register_rule initial_rule(uint64_t target) {
    return state.initial.registers[target < PP_REGISTER_COUNT ? target : 0];
}

/* The rule that INSTRUCTION gives the register TARGET. */
static struct pp_register_rule take_register_rule(struct pp_bytes *bytes, uint8_t instruction,
                                                  uint64_t target) {
    const struct pp_register_rule unsupported = {.kind = PP_UNSUPPORTED};
    bool is_signed =
        instruction == DW_CFA_offset_extended_sf || instruction == DW_CFA_val_offset_sf;
    switch (instruction) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        return pp_make_register_rule(PP_LOAD, PP_BASE_CFA, take_offset(bytes, is_signed));
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        return pp_make_register_rule(PP_SUM, PP_BASE_CFA, take_offset(bytes, is_signed));
    case DW_CFA_restore_extended:
        return initial_rule(target);
    case DW_CFA_undefined:
        return (struct pp_register_rule){.kind = PP_UNDEFINED};
    case DW_CFA_same_value:
        return (struct pp_register_rule){.kind = PP_UNCHANGED};
    case DW_CFA_register: {
        uint64_t base = pp_take_uleb128(bytes);
        return base < PP_REGISTER_COUNT ? pp_make_register_rule(PP_SUM, base, 0) : unsupported;
    }
    case DW_CFA_expression: {
        struct pp_register_rule address = take_expression(bytes, true).rule;
        address.kind = address.kind == PP_SUM ? PP_LOAD : PP_UNSUPPORTED;
        return address;
    }
    case DW_CFA_val_expression: {
        struct pp_term value = take_expression(bytes, true);
        return value.addend ? unsupported : value.rule;
    }
    default:
        bytes->is_damaged = true;
        return unsupported;
    }
}

/* Vector registers and the like play no part in finding a caller. */
static void define_register(struct pp_bytes *bytes, uint8_t instruction, uint64_t target) {
    struct pp_register_rule rule = take_register_rule(bytes, instruction, target);
    if (target < PP_REGISTER_COUNT)
        state.row.registers[target] = rule;
}

static void define_cfa(struct pp_bytes *bytes, uint8_t instruction) {
    struct row *row = &state.row;
    if (instruction != DW_CFA_def_cfa_offset && instruction != DW_CFA_def_cfa_offset_sf)
        row->cfa_register = pp_take_uleb128(bytes);
    if (instruction == DW_CFA_def_cfa || instruction == DW_CFA_def_cfa_offset)
        row->cfa_offset = pp_take_uleb128(bytes);
    else if (instruction != DW_CFA_def_cfa_register)
        row->cfa_offset = take_offset(bytes, true);
    row->cfa =
        (struct pp_term){pp_make_register_rule(PP_SUM, row->cfa_register, row->cfa_offset), 0};
}

static void advance(uint64_t distance) {
    state.location += distance * state.fde->code_alignment;
}

static void run_instruction(struct pp_bytes *bytes, uint8_t instruction) {
    switch (instruction) {
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        advance(pp_take_unsigned(bytes, 1U << (instruction - DW_CFA_advance_loc1)));
        break;
    case DW_CFA_remember_state:
        bytes->is_damaged |= state.remembered_count == MOST_REMEMBERED;
        if (!bytes->is_damaged)
            pp_copy(&state.remembered[state.remembered_count++], &state.row, sizeof state.row);
        break;
    case DW_CFA_restore_state:
        bytes->is_damaged |= !state.remembered_count;
        if (!bytes->is_damaged)
            pp_copy(&state.row, &state.remembered[--state.remembered_count], sizeof state.row);
        break;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
        define_cfa(bytes, instruction);
        break;
    case DW_CFA_def_cfa_expression:
        state.row.cfa = take_expression(bytes, false);
        break;
    case DW_CFA_GNU_args_size:
        pp_take_uleb128(bytes);
        break;
    case DW_CFA_nop:
    case DW_CFA_AARCH64_negate_ra_state: /* every return address is stripped, signed or not */
    case DW_CFA_AARCH64_negate_ra_state_with_pc:
        break;
    default:
        define_register(bytes, instruction, pp_take_uleb128(bytes));
    }
}

static bool run_instructions(struct pp_bytes bytes) {
    while (pp_has_bytes(&bytes) && state.location <= state.pc) {
        uint8_t instruction = (uint8_t)pp_take_unsigned(&bytes, 1);
        uint8_t operand = instruction & OPERAND_BITS;
        if (instruction - operand == DW_CFA_advance_loc)
            advance(operand);
        else if (instruction - operand == DW_CFA_offset)
            define_register(&bytes, DW_CFA_offset_extended, operand);
        else if (instruction - operand == DW_CFA_restore)
            define_register(&bytes, DW_CFA_restore_extended, operand);
        else
            run_instruction(&bytes, instruction);
    }
    return !bytes.is_damaged;
}

void pp_derive_rule(const struct pp_fde *fde, uintptr_t pc, struct pp_unwind_rule *rule) {
    state.fde = fde;
    state.pc = pc;
    state.location = fde->function_start;
    state.remembered_count = 0;
    pp_zero(&state.row, sizeof state.row);
    pp_zero(&state.initial, sizeof state.initial);
    pp_zero(rule, sizeof *rule);
    bool is_valid = run_instructions(fde->initial_instructions);
    pp_copy(&state.initial, &state.row, sizeof state.row);
    if (!is_valid || !run_instructions(fde->instructions) ||
        fde->return_register >= PP_REGISTER_COUNT)
        return;

    const struct row *row = &state.row;
    if (row->registers[fde->return_register].kind == PP_UNDEFINED)
        rule->kind = PP_OUTERMOST_FRAME;
    else if (row->cfa.rule.kind >= PP_SUM && row->cfa.rule.base != PP_BASE_CFA)
        rule->kind = fde->is_signal_frame ? PP_SIGNAL_FRAME : PP_CALLED_FRAME;
    rule->return_register = (uint8_t)fde->return_register;
    rule->cfa = row->cfa.rule;
    rule->cfa_addend = row->cfa.addend;
    for (unsigned target = 0; target < PP_REGISTER_COUNT; target++) {
        if (row->registers[target].kind == PP_UNCHANGED)
            continue;
        rule->registers[rule->register_count] = row->registers[target];
        rule->registers[rule->register_count++].target = (uint8_t)target;
    }
}
