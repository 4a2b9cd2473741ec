/* From an instruction to its site in the recording: the lines and inlined frames that the plugin
   gave it, or else its object and offset. Each function gives 0 when there is no room. */
#ifndef PROFPLUG_RUNTIME_SITES_H
#define PROFPLUG_RUNTIME_SITES_H

#include "code/instructions.h"

pp_ref pp_add_site(struct pp_instruction *instruction);

PP_INLINE pp_ref pp_site_of(struct pp_instruction *instruction) {
    pp_ref site = pp_load(&instruction->site);
    return pp_likely(site) ? site : pp_add_site(instruction);
}

/* The same for an address that is no frame of a walk. */
pp_ref pp_site_at(uintptr_t address, enum pp_address_kind kind);

/* One of the instructions that a site stands for, or null. */
const struct pp_instruction *pp_instruction_of(pp_ref site);

/* The site that stands for the frames that could not be found. */
pp_ref pp_gap_site(void);

#endif
