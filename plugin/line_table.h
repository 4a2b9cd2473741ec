// The line and the inlined frames of each of a function's instructions. abi.h has the encoding.
#ifndef PROFPLUG_PLUGIN_LINE_TABLE_H
#define PROFPLUG_PLUGIN_LINE_TABLE_H

#include "code_record.h"

class line_table_builder {
  public:
    explicit line_table_builder(code_record &record);

    void begin_range(code_label start);
    // Puts a label in front of INSN if it starts a row. Instructions must be added in order.
    void add_instruction(rtx_insn *insn);

    void write_scopes() const;
    void write_rows(code_label range) const;

  private:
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

    code_record &record;
    const written_location definition;
    auto_vec<scope> scopes;
    auto_vec<row> rows;
    hash_map<pair_hash<id_hash, id_hash>, unsigned> scope_numbers;
    hash_map<tree, place> call_places[2]; // by system_frames, then by the inlined block

    code_label range = {};
    location_t last_location = UNKNOWN_LOCATION;

    static int choose_step(place next, place present, place before, unsigned highest_scope);
    place make_place(const place *caller, tree inlined, location_t location);
    place find_call(tree inlined_block, system_frames frames);
    place find_place(tree block, location_t location, system_frames frames);
};

// Whether CALL is a hook of the function being compiled, which a track file declares. A path ends
// at the caller of a declared function, so the runtime must leave this frame out. For an inlined
// one, the line table does that.
bool is_hook_of_current_function(rtx_insn *call);

#endif
