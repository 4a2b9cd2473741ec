#include "code/records.h"

static bool is_record(uintptr_t address, uintptr_t high) {
    const struct pp_code_record *record = (const struct pp_code_record *)address;
    return high - address >= sizeof *record && record->magic == PP_CODE_MAGIC &&
           record->size >= sizeof *record && record->size % 4 == 0 &&
           record->size <= high - address &&
           ((const uint32_t *)(address + record->size))[-1] == record->size;
}

const struct pp_code_record *pp_first_code_record(const struct pp_code_record *anchor,
                                                  uintptr_t low) {
    uintptr_t first = (uintptr_t)anchor;
    while (first - low >= sizeof *anchor) {
        uint32_t size = ((const uint32_t *)first)[-1];
        if (size % 4 || size > first - low || !is_record(first - size, first))
            break;
        first -= size;
    }
    return (const struct pp_code_record *)first;
}

const struct pp_code_record *pp_next_code_record(const struct pp_code_record *record,
                                                 uintptr_t high) {
    uintptr_t next = (uintptr_t)record + record->size;
    return is_record(next, high) ? (const struct pp_code_record *)next : NULL;
}

static char *take_relative(struct pp_bytes *bytes) {
    uintptr_t field = (uintptr_t)bytes->at;
    return (char *)(field + pp_take_signed(bytes, sizeof(pp_relative)));
}

/* Null for a later version. */
static const struct pp_v1_code_record *as_version_1(const struct pp_code_record *record) {
    return record->abi_version == 1 ? (const struct pp_v1_code_record *)record : NULL;
}

/* The function that CODE is at, and those after it. */
static struct pp_bytes remaining_functions(const struct pp_code *code) {
    const uint8_t *first = (const uint8_t *)(code->record + 1);
    return (struct pp_bytes){code->function ? code->function : first,
                             first + code->record->functions_size, false};
}

bool pp_next_code(struct pp_code *code) {
    const struct pp_v1_code_record *old = as_version_1(code->record);
    if (old) {
        bool is_first = !code->function;
        code->function = (const uint8_t *)(old + 1);
        return is_first && *pp_follow(&old->name);
    }
    if (code->record->abi_version != PP_ABI_VERSION)
        return false;
    struct pp_bytes functions = remaining_functions(code);
    if (code->function)
        pp_take_counted_bytes(&functions);
    code->function = functions.at;
    return pp_has_bytes(&functions);
}

unsigned pp_take_location(struct pp_bytes *bytes, struct pp_source_line *line) {
    unsigned flags = (unsigned)pp_take_unsigned(bytes, 1);
    if (flags & PP_LOCATION_HAS_FUNCTION)
        line->name = take_relative(bytes);
    if (flags & PP_LOCATION_HAS_FILE)
        line->file = take_relative(bytes);
    line->line = (uint32_t)pp_take_uleb128(bytes);
    line->in_system_header = flags & PP_LOCATION_IN_SYSTEM_HEADER;
    return flags;
}

/* Returns what follows the definition: the scopes and the items, or in version 1 only the items. */
static struct pp_bytes read_definition(const struct pp_code *code, struct pp_definition *found) {
    const struct pp_v1_code_record *old = as_version_1(code->record);
    found->location.file = pp_follow(&code->record->file);
    found->location.name = found->scope = "";
    if (old) {
        found->location.name = found->name = pp_follow(&old->name);
        found->location.line = old->line;
        found->location.in_system_header = old->flags & PP_V1_IN_SYSTEM_HEADER;
        found->is_part = old->flags & PP_V1_IS_PART;
        return (struct pp_bytes){code->function, (const uint8_t *)old + old->size, false};
    }
    struct pp_bytes functions = remaining_functions(code);
    struct pp_bytes function = pp_take_counted_bytes(&functions);
    unsigned flags = pp_take_location(&function, &found->location);
    found->is_part = flags & PP_LOCATION_IS_PART;
    found->name = found->location.name;
    if (flags & PP_LOCATION_HAS_SOURCE_NAME) {
        found->scope = take_relative(&function);
        found->name = take_relative(&function);
    }
    return function;
}

struct pp_definition pp_definition_of(const struct pp_code *code) {
    struct pp_definition definition;
    read_definition(code, &definition);
    return definition;
}

struct pp_bytes pp_scopes_of(const struct pp_code *code) {
    struct pp_definition unused;
    struct pp_bytes rest = read_definition(code, &unused);
    return pp_take_counted_bytes(&rest);
}

struct pp_item_reader pp_read_items(const struct pp_code *code) {
    struct pp_definition unused;
    struct pp_item_reader reader = {.record = code->record, .rest = read_definition(code, &unused)};
    if (!as_version_1(code->record))
        pp_take_counted_bytes(&reader.rest);
    return reader;
}

/* Reads the operands that both versions have. */
static void read_operands(struct pp_item_reader *reader) {
    struct pp_bytes *rest = &reader->rest;
    if (reader->kind == PP_ITEM_RANGE) {
        reader->address = reader->origin = (uint8_t *)take_relative(rest);
        reader->size = pp_take_uleb128(rest);
    } else if (reader->kind == PP_ITEM_VARIABLE) {
        reader->address = (uint8_t *)take_relative(rest);
    } else if (reader->kind == PP_ITEM_CALL) {
        reader->call_flags = (unsigned)pp_take_unsigned(rest, 1);
        reader->lock = (struct pp_source_line){0};
        if (reader->call_flags & PP_CALL_NAMES_LOCK) {
            reader->lock.name = take_relative(rest);
            reader->lock.file = take_relative(rest);
            reader->lock.line = (uint32_t)pp_take_uleb128(rest);
        }
    }
}

static bool next_item_of_version_1(struct pp_item_reader *reader) {
    struct pp_bytes *rest = &reader->rest;
    reader->kind = (enum pp_item)pp_take_unsigned(rest, 1);
    if (reader->kind == PP_ITEM_CALL || pp_is_probe(reader->kind))
        reader->address = reader->origin + pp_take_uleb128(rest);
    read_operands(reader);
    if (reader->kind == PP_ITEM_CALL) {
        uint64_t locations = pp_take_uleb128(rest);
        reader->lines.at = rest->at;
        while (locations--)
            pp_take_location(rest, &(struct pp_source_line){0});
        reader->lines.end = rest->at;
    } else if (pp_is_probe(reader->kind)) {
        reader->size = pp_take_unsigned(rest, 1);
    }
    return reader->kind != 0;
}

bool pp_next_item(struct pp_item_reader *reader) {
    if (as_version_1(reader->record))
        return next_item_of_version_1(reader);
    if (!pp_has_bytes(&reader->rest))
        return false;
    uint64_t number = pp_take_uleb128(&reader->rest);
    reader->kind = (enum pp_item)(number % PP_ITEM_KINDS + 1);
    reader->address = reader->origin += number / PP_ITEM_KINDS;
    reader->size = reader->record->room;
    read_operands(reader);
    if (reader->kind == PP_ITEM_RANGE)
        reader->lines = pp_take_counted_bytes(&reader->rest);
    return true;
}
