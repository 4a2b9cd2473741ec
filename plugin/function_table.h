// What a record says of the function being compiled. abi.h has the encoding.
#ifndef PROFPLUG_PLUGIN_FUNCTION_TABLE_H
#define PROFPLUG_PLUGIN_FUNCTION_TABLE_H

#include "line_table.h"
#include "lock_names.h"
#include "profplug/abi.h"

// Probes, calls and instructions belong to the range that was last begun, and must be added in the
// order of their addresses.
class function_table {
  public:
    void begin_range(code_label start);
    void end_range(code_label end);
    void add_probe(pp_item kind, code_label room);
    // With no LOCK it is a hook of the function itself, whose caller is all that matters.
    void add_call(code_label place, const lock_name *lock);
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
    code_record &record = record_for_current_function();
    line_table_builder lines{record};

    void write_range(const item &range) const;
};

function_table &start_function_table();

// Whether GCC split function DECL off another.
bool is_split_part(tree decl);

// A pass that writes the table that was started. It follows the function's code, since the
// assembler can then work out most differences of labels as it reads them.
opt_pass *make_table_pass();

#endif
