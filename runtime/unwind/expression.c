#include "unwind/expression.h"

enum {
    DW_OP_deref = 0x06,
    DW_OP_constu = 0x10,
    DW_OP_consts = 0x11,
    DW_OP_drop = 0x13,
    DW_OP_and = 0x1a,
    DW_OP_minus = 0x1c,
    DW_OP_plus = 0x22,
    DW_OP_plus_uconst = 0x23,
    DW_OP_shl = 0x24,
    DW_OP_ge = 0x2a,
    DW_OP_lit0 = 0x30,
    DW_OP_breg0 = 0x70,
    NUMBERED_OPERATIONS = 32,
    CONSTANT = UINT8_MAX,
    STACK_SIZE = 4,
};

/* (is_loaded ? *(base + offset) : base) + number, where a CONSTANT base counts as 0. */
struct operand {
    uint8_t base;
    bool is_loaded;
    uint64_t offset, number;
};

struct machine {
    struct operand stack[STACK_SIZE];
    unsigned depth;
};

struct pp_register_rule pp_make_register_rule(enum pp_register_rule_kind kind, uint64_t base,
                                              uint64_t offset) {
    bool fits = base <= PP_BASE_CFA && (int64_t)offset == (int32_t)offset;
    return (struct pp_register_rule){fits ? kind : PP_UNSUPPORTED, (uint8_t)base, 0,
                                     (int32_t)offset};
}

static bool push(struct machine *machine, uint8_t base, uint64_t number) {
    if (machine->depth == STACK_SIZE)
        return false;
    machine->stack[machine->depth++] = (struct operand){.base = base, .number = number};
    return true;
}

static bool combine(struct machine *machine, uint8_t operation) {
    if (machine->depth < 2 || machine->stack[machine->depth - 1].base != CONSTANT)
        return false;
    uint64_t right = machine->stack[--machine->depth].number;
    struct operand *left = &machine->stack[machine->depth - 1];
    if (operation == DW_OP_plus || operation == DW_OP_minus) {
        left->number += operation == DW_OP_plus ? right : -right;
        return true;
    }
    if (operation == DW_OP_and)
        left->number &= right;
    else if (operation == DW_OP_shl)
        left->number <<= right % 64;
    else if (operation == DW_OP_ge)
        left->number = (int64_t)left->number >= (int64_t)right;
    else
        return false;
    return left->base == CONSTANT;
}

static bool dereference(struct machine *machine) {
    struct operand *top = machine->depth ? &machine->stack[machine->depth - 1] : NULL;
    if (!top || top->is_loaded || top->base == CONSTANT)
        return false;
    *top = (struct operand){top->base, true, top->number, 0};
    return true;
}

static bool run_operation(struct machine *machine, struct pp_bytes *expression, uintptr_t pc) {
    uint8_t operation = (uint8_t)pp_take_unsigned(expression, 1);
    if (operation >= DW_OP_lit0 && operation < DW_OP_lit0 + NUMBERED_OPERATIONS)
        return push(machine, CONSTANT, operation - DW_OP_lit0);
    if (operation >= DW_OP_breg0 && operation < DW_OP_breg0 + NUMBERED_OPERATIONS) {
        uint8_t base = operation - DW_OP_breg0;
        uint64_t offset = pp_take_leb128(expression, true);
        if (base == PP_PC_REGISTER)
            return push(machine, CONSTANT, pc + offset);
        return base < PP_REGISTER_COUNT && push(machine, base, offset);
    }
    switch (operation) {
    case DW_OP_deref:
        return dereference(machine);
    case DW_OP_drop:
        return machine->depth && machine->depth--;
    case DW_OP_constu:
    case DW_OP_consts:
        return push(machine, CONSTANT, pp_take_leb128(expression, operation == DW_OP_consts));
    case DW_OP_plus_uconst:
        return push(machine, CONSTANT, pp_take_uleb128(expression)) && combine(machine, DW_OP_plus);
    default:
        return combine(machine, operation);
    }
}

struct pp_term pp_simplify_expression(struct pp_bytes expression, uintptr_t pc,
                                      bool starts_with_cfa) {
    const struct pp_term unsupported = {.rule.kind = PP_UNSUPPORTED};
    struct machine machine = {.stack[0].base = PP_BASE_CFA, .depth = starts_with_cfa};
    while (pp_has_bytes(&expression))
        if (!run_operation(&machine, &expression, pc))
            return unsupported;
    if (!machine.depth || expression.is_damaged)
        return unsupported;
    struct operand result = machine.stack[machine.depth - 1];
    if (!result.is_loaded)
        return (struct pp_term){pp_make_register_rule(PP_SUM, result.base, result.number), 0};
    if ((int64_t)result.number != (int32_t)result.number)
        return unsupported;
    return (struct pp_term){pp_make_register_rule(PP_LOAD, result.base, result.offset),
                            (int32_t)result.number};
}
