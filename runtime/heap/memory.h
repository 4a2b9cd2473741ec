/* The recording's account of the process's memory as a whole. */
#ifndef PROFPLUG_RUNTIME_HEAP_MEMORY_H
#define PROFPLUG_RUNTIME_HEAP_MEMORY_H

#include "base/recording.h"
#include "profplug/areas.h"

/* This points to private memory until `mem` or `mem:sample` starts, and also if the recording has
   no room. */
extern struct pp_memory *pp_memory __attribute__((visibility("hidden")));

/* Puts it in the recording, unless it is there. IS_PARTIAL says that blocks may have been
   missed. */
void pp_add_memory_record(bool is_partial);

/* For each new recording. */
void pp_forget_memory_record(void);

void pp_note_stack_size(size_t size);

/* These open descriptors, so they are only for the end of the process. Call pp_close_areas only if
   pp_open_areas succeeded. */
bool pp_open_areas(struct pp_area_reader *reader);
void pp_close_areas(const struct pp_area_reader *reader);
void pp_measure_memory(void);

#endif
