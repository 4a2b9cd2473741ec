#include "symbols/frames.h"

#include "base/pool.h"
#include "symbols/dies.h"
#include "symbols/source_files.h"

#include <dwarf.h>

static struct symbol_frame *frame_of(Dwarf_Die *function) {
    struct symbol_frame frame = {.symbol = "", .file = "", .defined_file = ""};
    if (function) {
        frame.symbol = function_symbol(function);
        frame.defined_file = source_file_of(function, DW_AT_decl_file);
        frame.defined_line = (uint32_t)die_number(function, DW_AT_decl_line);
    }
    return POOL_COPY(frame);
}

/* Finds the outermost inlined call below `scope` that covers an address. */
static bool find_inlined_call(Dwarf_Die *scope, uint64_t address, Dwarf_Die *call, int depth) {
    for (Dwarf_Die die = first_child(scope); die.addr; die = next_sibling(&die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
            *call = die;
            return true;
        }
        /* GCC's blocks do not always cover all that they contain. */
        if (tag == DW_TAG_lexical_block && depth < DEEPEST_DIE &&
            find_inlined_call(&die, address, call, depth + 1))
            return true;
    }
    return false;
}

/* An inline wrapper such as _FORTIFY_SOURCE's. Lambdas and implicit members are marked artificial
   too, but are real calls. */
static bool is_artificial_wrapper(Dwarf_Die *call, const struct symbol_frame *frame) {
    return die_flag(call, DW_AT_artificial) &&
           !dwarf_hasattr_integrate(call, DW_AT_object_pointer) &&
           !strstr(frame->symbol, "operator()");
}

/* GCC may split a function and inline the part again, which looks like a call from its first line.
 */
static bool is_rejoined_part(Dwarf_Die *call, const struct symbol_frame *frame,
                             const struct symbol_frame *caller) {
    uint64_t line = die_number(call, DW_AT_call_line);
    return strcmp(frame->symbol, caller->symbol) == 0 && (!line || line == frame->defined_line);
}

static void set_line(struct symbol_frame *frame, struct unit *unit, uint64_t address) {
    Dwarf_Line *row = address >= unit->discarded_end ? dwarf_getsrc_die(&unit->die, address) : NULL;
    int line;
    if (row && dwarf_lineno(row, &line) == 0 && line > 0) {
        frame->file = source_file(&unit->die, dwarf_linesrc(row, NULL, NULL));
        frame->line = (uint32_t)line;
    }
}

struct list dwarf_frames_at(struct units *units, uint64_t address) {
    struct unit *unit = NULL;
    Dwarf_Die *function = units_function_at(units, address, &unit);
    struct symbol_frame *current = frame_of(function);
    struct list frames = {0};
    list_add(&frames, current);
    Dwarf_Die call;
    for (Dwarf_Die *scope = function; scope && find_inlined_call(scope, address, &call, 0);
         scope = &call) {
        struct symbol_frame *inlined = frame_of(&call);
        if (is_rejoined_part(&call, inlined, current))
            continue;
        current->file = source_file_of(&call, DW_AT_call_file);
        current->line = (uint32_t)die_number(&call, DW_AT_call_line);
        current = inlined;
        if (!is_artificial_wrapper(&call, inlined))
            list_add(&frames, inlined);
    }
    if (unit)
        set_line(current, unit, address);
    LIST_EACH (struct symbol_frame, frame, &frames)
        frame->in_system_header = is_system_header(frame->line ? frame->file : frame->defined_file);
    return frames;
}
