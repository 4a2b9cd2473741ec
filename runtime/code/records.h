/* Reading the records that the plugin left in a module. */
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

struct pp_source_line {
    const char *name, *file;
    uint32_t line;
    bool in_system_header;
};

struct pp_item_reader {
    const struct pp_code *code;
    const uint8_t *at;
    uint8_t *range;

    /* The item last read. */
    enum pp_item kind;
    uint8_t *address;
    size_t size;                /* of a range, or of a probe's room */
    unsigned call_flags;        /* enum pp_call_flag */
    struct pp_source_line lock; /* that a call names */
    uint32_t locations_left;    /* of a call */
};

struct pp_item_reader pp_read_items(const struct pp_code *code);
bool pp_next_item(struct pp_item_reader *reader);
bool pp_next_location(struct pp_item_reader *reader, struct pp_source_line *location);

bool pp_code_contains(const struct pp_code *code, uintptr_t address);

#endif
