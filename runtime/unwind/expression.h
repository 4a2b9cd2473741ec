/* DWARF expressions in unwind tables, as in signal frames, PLT stubs and realigned stacks. */
#ifndef PROFPLUG_RUNTIME_UNWIND_EXPRESSION_H
#define PROFPLUG_RUNTIME_UNWIND_EXPRESSION_H

#include "unwind/bytes.h"
#include "unwind/rule.h"

/* What an expression comes to: what `recipe` gives, plus `addend`. */
struct pp_term {
    struct pp_recipe recipe;
    int32_t addend; /* 0 unless the recipe loads */
};

/* Works EXPRESSION out as far as knowing the program counter allows. That of a register starts
   with the CFA on its stack. */
struct pp_term pp_simplify_expression(struct pp_bytes expression, uintptr_t pc,
                                      bool starts_with_cfa);

/* PP_UNSUPPORTED if the base or the offset is out of range. */
struct pp_recipe pp_make_recipe(enum pp_recipe_kind kind, uint64_t base, uint64_t offset);

#endif
