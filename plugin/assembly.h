// Labels, strings and data in the unit's assembly output. Only directives are written, so the
// output suits either x86 syntax.
#ifndef PROFPLUG_PLUGIN_ASSEMBLY_H
#define PROFPLUG_PLUGIN_ASSEMBLY_H

#include "gcc.h"

// A local symbol, written with LABEL. 0 is none.
using label_id = unsigned;
#define LABEL ".Lprofplug%u"

label_id new_label();

// A place among the current function's instructions, written with CODE_LABEL_NAME.
enum code_label : unsigned {};
#define CODE_LABEL_NAME ".L%u"

// The label is a note, so it has no length and no effect on the code or its debug information.
code_label put_label_after(rtx_insn *insn);

// Writes one line.
void write_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Writes a pp_relative that leads to TARGET.
void write_relative(label_id target);

// The label of a copy of TEXT, which is written on first use.
label_id string_label(const char *text);

// Begins a pp_code record at START, in a section of its own within COMDAT group GROUP, if any.
struct record_head {
    unsigned flags;
    const char *file, *name;
    int line;
};
void begin_record(label_id start, const char *group, const record_head &head);
void end_record(label_id start);

// Writes the directive that lays down COUNT bytes.
void write_bytes(const uint8_t *bytes, size_t count);

#endif
