/* Finding an instruction's line and inlined frames in the plugin's records. */
#ifndef PROFPLUG_RUNTIME_LINES_H
#define PROFPLUG_RUNTIME_LINES_H

#include "code/records.h"

/* Stores the frames of the instruction that covers address INSTRUCTION, and returns how many it
   stored, or 0 if they are unknown. lines[0] is a line of the function itself, and each of the
   others is in a function inlined at the one before. If ROOM is too small, the innermost are
   dropped. A record of version 1 knows only calls, so it goes by CALL instead: the return address,
   the address of a tail call's jump, or 0 for a sample. */
size_t pp_lines_at(const struct pp_code *code, uintptr_t instruction, uintptr_t call,
                   struct pp_source_line *lines, size_t room);

#endif
