// The line and the inlined frames of each of a function's instructions. abi.h has the encoding.
#ifndef PROFPLUG_PLUGIN_LINE_TABLE_H
#define PROFPLUG_PLUGIN_LINE_TABLE_H

#include "assembly.h"

class line_table_builder {
  public:
    line_table_builder();

    void begin_range(code_label start);
    // Puts a label in front of INSN if it starts a row. Instructions must be added in order.
    void add_instruction(rtx_insn *insn);

    // Write PP_ITEM_SOURCES and PP_ITEM_SCOPES, and the PP_ITEM_LINES of one range.
    void write_scopes() const;
    void write_rows(code_label range) const;

  private:
    struct source {
        const char *function; // null for the one being compiled
        expanded_location base;
    };

    struct place {
        unsigned scope;
        int line; // counted from the base of the scope's source

        bool operator==(const place &other) const {
            return scope == other.scope && line == other.line;
        }
    };

    struct scope {
        bool is_inlined;
        place caller;
        unsigned source;
    };

    struct row {
        code_label range, start;
        place at;
    };

    // What becomes of the innermost frames, if they are in system headers.
    enum system_frames { folded, kept };

    using numbering = hash_map<pair_hash<id_hash, id_hash>, unsigned>;

    auto_vec<source> sources;
    auto_vec<scope> scopes;
    auto_vec<row> rows;
    numbering source_numbers, scope_numbers;
    hash_map<tree, place> call_places[2]; // by system_frames, then by the inlined block

    code_label range = {};
    location_t last_location = UNKNOWN_LOCATION;

    unsigned number_source(tree inlined, location_t location);
    place make_place(const place *caller, tree inlined, location_t location);
    place find_call(tree inlined_block, system_frames frames);
    place find_place(tree block, location_t location, system_frames frames);
};

// A path ends at the caller of a declared function. If that function was inlined, the table sees to
// it. This tells of a CALL for which the runtime has to.
bool is_hook_of_current_function(rtx_insn *call);

#endif
