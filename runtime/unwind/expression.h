/* DWARF expressions in unwind tables, as in signal frames, PLT stubs and realigned stacks. */
#ifndef PROFPLUG_RUNTIME_UNWIND_EXPRESSION_H
#define PROFPLUG_RUNTIME_UNWIND_EXPRESSION_H

#include "unwind/bytes.h"
#include "unwind/rule.h"

/* The value of an expression: what `rule` gives, plus `addend`. */
struct pp_term {
    struct pp_register_rule rule;
    int32_t addend; /* 0 unless the rule loads from memory */
};

/* Evaluates as much of EXPRESSION as the program counter PC decides. DWARF starts a register's
   expression, but not the CFA's own, with the CFA on its stack. */
struct pp_term pp_simplify_expression(struct pp_bytes expression, uintptr_t pc,
                                      bool starts_with_cfa);

/* PP_UNSUPPORTED if the base or the offset is out of range. */
struct pp_register_rule pp_make_register_rule(enum pp_register_rule_kind kind, uint64_t base,
                                              uint64_t offset);

#endif
