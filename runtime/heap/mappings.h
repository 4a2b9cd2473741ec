/* The pages that mmap has given, by address. */
#ifndef PROFPLUG_RUNTIME_HEAP_MAPPINGS_H
#define PROFPLUG_RUNTIME_HEAP_MAPPINGS_H

#include "base/recording.h"

/* Adds a mapping to MAP_LIVE, in place of any that it overlaps. GAUGE is 0 for one that the
   allocator made, which is not counted. */
void pp_add_mapping(uintptr_t start, uintptr_t end, pp_ref gauge);

/* As soon as pages are unmapped another thread may be given them. So a thread asks for the newest
   serial number before it unmaps, and afterwards removes only mappings that are no newer. */
uint64_t pp_newest_mapping(void);
void pp_remove_mappings(uintptr_t start, uintptr_t end, uint64_t newest);

/* The first that ends above ADDRESS, or null. Only within the critical section. */
struct pp_mapping *pp_mapping_above(uintptr_t address);

#endif
