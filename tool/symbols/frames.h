/* The function, inlined functions and lines that DWARF gives for an address. */
#ifndef SYMBOLS_FRAMES_H
#define SYMBOLS_FRAMES_H

#include "symbols/symbols.h"
#include "symbols/units.h"

/* A list of struct symbol_frame, outermost first. There is always one, even if it has no name. */
struct list dwarf_frames_at(struct units *units, uint64_t address);

#endif
