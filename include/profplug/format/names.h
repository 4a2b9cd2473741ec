/* Names that the command found in symbols and DWARF, kept so that a recording needs no binaries.

   They are appended, with their strings, only when the file has no writer. The header's `used`
   changes last. Of several records for one address, the last counts. */
#ifndef PROFPLUG_FORMAT_NAMES_H
#define PROFPLUG_FORMAT_NAMES_H

#include "locks.h"
#include "records.h"

enum pp_names_kind {
    PP_NAMES_OF_CODE,     /* for a pp_site: its function, then those inlined there */
    PP_NAMES_OF_VARIABLE, /* for a pp_lock_class: one name, with its declaration */
};

enum pp_name_flag {
    PP_NAME_IN_SYSTEM_HEADER = 1,
    PP_NAME_IS_PART = 2, /* GCC split the function off the one of the same name */
};

/* References are to strings, and 0 if unknown. */
struct pp_stored_name {
    pp_ref name; /* a function's may be mangled */
    pp_ref file, defined_file;
    uint32_t line, defined_line;
    uint32_t flags; /* enum pp_name_flag */
};

/* What lies at one address of an object. */
struct pp_names {
    struct pp_record record;
    pp_ref object;
    uint32_t kind; /* enum pp_names_kind */
    uint64_t offset;
    uint32_t indices[PP_LOCK_INDICES]; /* that fill in the [] of a variable's name */
    uint32_t count;                    /* 0 if the object was found, but had no name for it */
    struct pp_stored_name names[];
};

#endif
