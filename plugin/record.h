// The pp_code record of the function being compiled.
#ifndef PROFPLUG_PLUGIN_RECORD_H
#define PROFPLUG_PLUGIN_RECORD_H

#include "line_table.h"
#include "lock_names.h"
#include "profplug/abi.h"

// Everything but a range belongs to the range that was last begun.
class function_record {
  public:
    void begin_range(code_label start);
    void end_range(code_label end);
    void add_probe(pp_item kind, code_label room);
    // With no LOCK it is a hook of the function itself, whose caller is all that matters.
    void add_call(code_label place, const lock_name *lock);
    // Instructions must be added in order.
    void add_instruction(rtx_insn *insn);

    void write() const;

  private:
    struct item {
        pp_item kind;
        code_label label;
        code_label end;        // of a range
        const lock_name *lock; // of a call
    };

    auto_vec<item> items;
    unsigned open_range = 0;
    line_table_builder lines;
};

function_record &start_record();

// Whether GCC split function DECL off another.
bool is_split_part(tree decl);

// A pass that writes the record that was started. It follows the function's code, since the
// assembler can then work out most differences of labels as it reads them.
opt_pass *make_record_pass();

#endif
