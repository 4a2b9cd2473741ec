// The track file, in which a program declares its own locks, allocators and resources.
#ifndef PROFPLUG_PLUGIN_TRACK_FILE_H
#define PROFPLUG_PLUGIN_TRACK_FILE_H

#include "gcc.h"
#include "profplug/declared.h"

// The words, such as `it` and `size`, that say what an argument or a result means.
enum marker { MARK_IT, MARK_OLD, MARK_SIZE, MARK_COUNT, MARK_POOL, MARKERS };

// Where a marked value is.
struct operand {
    enum { absent, result, this_pointer, argument, output_argument } place;
    unsigned position; // of an argument, from 0 and without `this`

    explicit operator bool() const {
        return place != absent;
    }
};

// One line of the file.
struct declaration {
    const char *where; // as "track.txt:3"
    pp_role role;
    const char *resource; // in capitals; null unless it is acquired or released
    const char *function; // with no template arguments
    const char *measure;  // the function that gives a block's size, if the line has no `size`
    operand operands[MARKERS];
    unsigned argument_count; // how many the line lists
    tree_code test;          // EQ_EXPR or NE_EXPR, by which the result means success; or ERROR_MARK
    HOST_WIDE_INT tested_value;
};

extern vec<declaration> declarations;

const char *role_name(pp_role role);
const char *marker_name(marker mark);

inline bool is_lock_role(pp_role role) {
    return role <= PP_ROLE_INIT;
}

// Each reports its errors and then returns false. The first adds to `declarations`. The second is
// for when all files are read: whatever is taken must have a line that gives it back.
bool read_track_file(const char *path);
bool check_declared_pairs();

#endif
