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

// A table is a number that counts its bytes, and then all that is written between these calls.
label_id begin_table();
void end_table(label_id table);

// Writes the number that holds both the distance between two labels and one of CHOICES values.
void write_advance(code_label from, code_label to, unsigned choices, unsigned choice);

// Writes the directive that lays down COUNT bytes.
void write_bytes(const uint8_t *bytes, size_t count);

#endif
