/* The recording's account of the process's memory as a whole. */
#ifndef PROFPLUG_RUNTIME_HEAP_MEMORY_H
#define PROFPLUG_RUNTIME_HEAP_MEMORY_H

#include "base/recording.h"
#include "profplug/areas.h"

/* It is in private memory until a word of the heap starts, or if the recording has no room. */
extern struct pp_memory *pp_memory __attribute__((visibility("hidden")));

/* For each new recording. A forked child's has none of the blocks that it inherits. */
void pp_begin_memory(void);

/* After the words that are counted have changed from BEFORE. */
void pp_follow_heap_words(uint32_t before);

void pp_note_stack_size(size_t size);

/* These take descriptors, so they are for the end of the process. Close only what has opened. */
bool pp_open_areas(struct pp_area_reader *reader);
void pp_close_areas(const struct pp_area_reader *reader);
void pp_measure_memory(void);

#endif
