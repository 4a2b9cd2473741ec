/* The names that a recording carries for code and variables that the plugin did not describe. */
#ifndef READER_STORED_NAMES_H
#define READER_STORED_NAMES_H

#include "reader/recording.h"
#include "symbols/symbols.h"

/* An address in one of a recording's objects. */
struct object_address {
    pp_ref object;
    uint32_t kind; /* enum pp_names_kind */
    uint64_t offset;
};

struct address_names {
    struct list frames; /* struct symbol_frame, outermost first; a variable has one at most */
    uint32_t indices[PP_LOCK_INDICES];
    bool is_stored;
};

/* Called once, as a recording is opened. */
void index_stored_names(struct recording *recording);

/* The list is in the recording's pool. All zeros if the recording has no record for the address. */
struct address_names stored_names_at(const struct recording *recording,
                                     struct object_address address);

#endif
