/* Running a frame description's instructions, to get the rule for one address. */
#ifndef PROFPLUG_RUNTIME_UNWIND_INSTRUCTIONS_H
#define PROFPLUG_RUNTIME_UNWIND_INSTRUCTIONS_H

#include "unwind/eh_frame.h"
#include "unwind/rule.h"

/* The rule's kind is PP_NO_UNWIND_INFO if they cannot be followed. The working memory is static,
   to spare small stacks, so call this only within the critical section. */
void pp_derive_rule(const struct pp_fde *fde, uintptr_t pc, struct pp_unwind_rule *rule);

#endif
