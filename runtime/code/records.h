/* Reading the records that the plugin left in a module. Nothing here calls libc or takes a lock. */
#ifndef PROFPLUG_RUNTIME_RECORDS_H
#define PROFPLUG_RUNTIME_RECORDS_H

#include "profplug/abi.h"
#include "unwind/bytes.h"

static inline const char *pp_follow(const pp_relative *field) {
    return (const char *)field + *field;
}

/* The first record of the section that holds ANCHOR, and the one after RECORD or null. Neither
   reads outside [LOW, HIGH). */
const struct pp_code_record *pp_first_code_record(const struct pp_code_record *anchor,
                                                  uintptr_t low);
const struct pp_code_record *pp_next_code_record(const struct pp_code_record *record,
                                                 uintptr_t high);

/* One function of a record. */
struct pp_code {
    const struct pp_code_record *record;
    const uint8_t *function; /* null before the first */
};

/* Moves to the record's next function. A record of an unknown version has none. */
bool pp_next_code(struct pp_code *code);

struct pp_source_line {
    const char *name, *file;
    uint32_t line;
    bool in_system_header;
};

/* Reads a location, over the name and file that LINE has so far. Returns its pp_location_flag. */
unsigned pp_take_location(struct pp_bytes *bytes, struct pp_source_line *line);

struct pp_definition {
    struct pp_source_line location; /* its name is the symbol */
    bool is_part;                   /* GCC split it off the function of the same name */
    /* A C++ function's namespaces and classes, as "leveldb::DBImpl", and its name within them.
       Otherwise, and in version 1, an empty scope and the symbol. */
    const char *scope, *name;
};

struct pp_definition pp_definition_of(const struct pp_code *code);

/* The function's table of scopes. Version 1 has none. */
struct pp_bytes pp_scopes_of(const struct pp_code *code);

struct pp_item_reader {
    const struct pp_code_record *record;
    struct pp_bytes rest;
    uint8_t *origin; /* what the next item's offset counts from */

    /* The item last read. */
    enum pp_item kind;
    unsigned call_flags; /* enum pp_call_flag */
    uint8_t *address;
    size_t size;                /* of a range, or of a probe's room */
    struct pp_bytes lines;      /* a range's rows, or in version 1 a call's locations */
    struct pp_source_line lock; /* that a call names */
};

struct pp_item_reader pp_read_items(const struct pp_code *code);
bool pp_next_item(struct pp_item_reader *reader);

static inline bool pp_is_probe(enum pp_item kind) {
    return kind >= PP_ITEM_ENTER && kind <= PP_ITEM_RESYNC;
}

#endif
