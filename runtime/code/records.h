/* Reading the records that the plugin left in a module. Nothing here calls libc or takes a lock. */
#ifndef PROFPLUG_RUNTIME_RECORDS_H
#define PROFPLUG_RUNTIME_RECORDS_H

#include "profplug/abi.h"

#include <stdbool.h>

static inline const char *pp_follow(const pp_relative *field) {
    return (const char *)field + *field;
}

/* The first record of the section that holds ANCHOR, and the one after CODE or null. Neither reads
   outside [LOW, HIGH). */
const struct pp_code *pp_first_code(const struct pp_code *anchor, uintptr_t low);
const struct pp_code *pp_next_code(const struct pp_code *code, uintptr_t high);

/* The functions below may be given only a record of a version that this runtime knows. */
bool pp_is_readable_code(const struct pp_code *code);

struct pp_source_line {
    const char *name, *file;
    uint32_t line;
    bool in_system_header;
};

struct pp_item_reader {
    const struct pp_code *code;
    const uint8_t *at;
    uint8_t *range;
    const uint8_t *table; /* the last item's table or locations, which end at `at` */

    /* The item last read. */
    enum pp_item kind;
    uint8_t *address;
    size_t size;                /* of a range, or of a probe's room */
    unsigned call_flags;        /* enum pp_call_flag */
    struct pp_source_line lock; /* that a call names */
};

struct pp_item_reader pp_read_items(const struct pp_code *code);
bool pp_next_item(struct pp_item_reader *reader);

static inline bool pp_is_probe(enum pp_item kind) {
    return kind >= PP_ITEM_ENTER && kind <= PP_ITEM_RESYNC;
}

/* Stores the frames of the instruction that covers address INSTRUCTION, and returns how many it
   stored, or 0 if they are unknown. lines[0] is a line of the function itself, and each of the
   others is in a function inlined at the one before. The innermost are dropped for want of ROOM.
   CALL is the return address, the address of a tail call's jump, or 0 for a sample. It is all that
   a record of version 1 can answer for. */
size_t pp_lines_at(const struct pp_code *code, uintptr_t instruction, uintptr_t call,
                   struct pp_source_line *lines, size_t room);

/* A C++ function's namespaces and classes, as "leveldb::DBImpl", and its name within them.
   Otherwise, and in version 1, an empty scope and the record's name. */
struct pp_source_name {
    const char *scope, *name;
};
struct pp_source_name pp_source_name_of(const struct pp_code *code);

#endif
