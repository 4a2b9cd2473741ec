#include "code/records.h"

#include "base/text.h"

static bool is_code(uintptr_t address, uintptr_t high) {
    const struct pp_code *code = (const struct pp_code *)address;
    return high - address >= sizeof *code && code->magic == PP_CODE_MAGIC &&
           code->size >= sizeof *code && code->size % 4 == 0 && code->size <= high - address &&
           ((const uint32_t *)(address + code->size))[-1] == code->size;
}

const struct pp_code *pp_first_code(const struct pp_code *anchor, uintptr_t low) {
    uintptr_t first = (uintptr_t)anchor;
    while (first - low >= sizeof *anchor) {
        uint32_t size = ((const uint32_t *)first)[-1];
        if (size % 4 || size > first - low || !is_code(first - size, first))
            break;
        first -= size;
    }
    return (const struct pp_code *)first;
}

const struct pp_code *pp_next_code(const struct pp_code *code, uintptr_t high) {
    uintptr_t next = (uintptr_t)code + code->size;
    return is_code(next, high) ? (const struct pp_code *)next : NULL;
}

static uint32_t read_number(struct pp_item_reader *reader) {
    uint32_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *reader->at++;
        number |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

static char *read_relative(struct pp_item_reader *reader) {
    pp_relative distance = 0;
    pp_copy(&distance, reader->at, sizeof distance);
    char *target = (char *)reader->at + distance;
    reader->at += sizeof distance;
    return target;
}

static void read_call(struct pp_item_reader *reader) {
    reader->call_flags = *reader->at++;
    reader->lock = (struct pp_source_line){0};
    if (reader->call_flags & PP_CALL_NAMES_LOCK) {
        reader->lock.name = read_relative(reader);
        reader->lock.file = read_relative(reader);
        reader->lock.line = read_number(reader);
    }
    reader->locations_left = read_number(reader);
}

struct pp_item_reader pp_read_items(const struct pp_code *code) {
    return (struct pp_item_reader){.code = code, .at = (const uint8_t *)(code + 1)};
}

bool pp_next_location(struct pp_item_reader *reader, struct pp_source_line *location) {
    if (!reader->locations_left)
        return false;
    reader->locations_left--;
    const struct pp_code *code = reader->code;
    uint8_t flags = *reader->at++;
    location->name =
        flags & PP_LOCATION_HAS_FUNCTION ? read_relative(reader) : pp_follow(&code->name);
    location->file = flags & PP_LOCATION_HAS_FILE ? read_relative(reader) : pp_follow(&code->file);
    location->line = read_number(reader);
    location->in_system_header = flags & PP_LOCATION_IN_SYSTEM_HEADER;
    return true;
}

bool pp_next_item(struct pp_item_reader *reader) {
    for (struct pp_source_line skipped; pp_next_location(reader, &skipped);)
        continue;
    reader->kind = (enum pp_item)(*reader->at++);
    switch (reader->kind) {
    case PP_ITEM_END:
        return false;
    case PP_ITEM_RANGE:
        reader->address = reader->range = (uint8_t *)read_relative(reader);
        reader->size = read_number(reader);
        return true;
    case PP_ITEM_VARIABLE:
        reader->address = (uint8_t *)read_relative(reader);
        return true;
    case PP_ITEM_CALL:
        reader->address = reader->range + read_number(reader);
        read_call(reader);
        return true;
    default:
        reader->address = reader->range + read_number(reader);
        reader->size = *reader->at++;
        return true;
    }
}

bool pp_code_contains(const struct pp_code *code, uintptr_t address) {
    for (struct pp_item_reader item = pp_read_items(code); pp_next_item(&item);)
        if (item.kind == PP_ITEM_RANGE && address - (uintptr_t)item.address - 1 < item.size)
            return true;
    return false;
}
