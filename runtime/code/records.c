#include "code/records.h"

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

bool pp_is_readable_code(const struct pp_code *code) {
    return code->abi_version >= 1 && code->abi_version <= PP_ABI_VERSION;
}

static uint64_t read_number(const uint8_t **at) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

/* The result is to be added to a line, modulo 2^32. */
static uint32_t read_difference(const uint8_t **at) {
    const uint8_t *start = *at;
    uint64_t number = read_number(at);
    uint64_t sign = (uint64_t)1 << (7 * (*at - start) - 1);
    return (uint32_t)((number ^ sign) - sign);
}

static char *read_relative(const uint8_t **at) {
    typedef pp_relative unaligned_relative __attribute__((aligned(1), may_alias));
    char *target = (char *)*at + *(const unaligned_relative *)*at;
    *at += sizeof(pp_relative);
    return target;
}

static struct pp_source_line read_location(const struct pp_code *code, const uint8_t **at) {
    struct pp_source_line location;
    uint8_t flags = *(*at)++;
    location.name = flags & PP_LOCATION_HAS_FUNCTION ? read_relative(at) : pp_follow(&code->name);
    location.file = flags & PP_LOCATION_HAS_FILE ? read_relative(at) : pp_follow(&code->file);
    location.line = (uint32_t)read_number(at);
    location.in_system_header = flags & PP_LOCATION_IN_SYSTEM_HEADER;
    return location;
}

static void read_call(struct pp_item_reader *reader) {
    const uint8_t **at = &reader->at;
    reader->address = reader->range + read_number(at);
    reader->call_flags = *(*at)++;
    reader->lock = (struct pp_source_line){0};
    if (reader->call_flags & PP_CALL_NAMES_LOCK) {
        reader->lock.name = read_relative(at);
        reader->lock.file = read_relative(at);
        reader->lock.line = (uint32_t)read_number(at);
    }
    uint64_t locations = read_number(at);
    reader->table = *at;
    while (locations--)
        read_location(reader->code, at);
}

struct pp_item_reader pp_read_items(const struct pp_code *code) {
    size_t padding = code->abi_version == 1 ? PP_V1_CODE_PADDING : 0;
    return (struct pp_item_reader){.code = code, .at = (const uint8_t *)(code + 1) + padding};
}

bool pp_next_item(struct pp_item_reader *reader) {
    const uint8_t **at = &reader->at;
    reader->kind = (enum pp_item)(*(*at)++);
    switch (reader->kind) {
    case PP_ITEM_END:
        return false;
    case PP_ITEM_RANGE:
        reader->address = reader->range = (uint8_t *)read_relative(at);
        reader->size = read_number(at);
        return true;
    case PP_ITEM_VARIABLE:
        reader->address = (uint8_t *)read_relative(at);
        return true;
    case PP_ITEM_CALL:
        read_call(reader);
        return true;
    case PP_ITEM_NAME:
        reader->table = *at;
        *at += 2 * sizeof(pp_relative);
        return true;
    case PP_ITEM_SOURCES:
    case PP_ITEM_SCOPES:
    case PP_ITEM_LINES: {
        size_t size = read_number(at);
        reader->table = *at;
        *at += size;
        return true;
    }
    default:
        reader->address = reader->range + read_number(at);
        reader->size = *(*at)++;
        return true;
    }
}

struct pp_source_name pp_source_name_of(const struct pp_code *code) {
    struct pp_item_reader item = pp_read_items(code);
    if (!pp_next_item(&item) || item.kind != PP_ITEM_NAME)
        return (struct pp_source_name){"", pp_follow(&code->name)};
    const char *scope = read_relative(&item.table);
    return (struct pp_source_name){scope, read_relative(&item.table)};
}

struct tables {
    const struct pp_code *code;
    const uint8_t *sources, *scopes;
};

/* The line is a difference from the first line of the scope's source. */
struct place {
    uint32_t scope, line;
};

struct scope {
    bool is_inlined;
    struct place caller;
    uint32_t source;
};

static struct pp_source_line find_source(const struct tables *tables, uint32_t number) {
    const struct pp_code *code = tables->code;
    struct pp_source_line source = {pp_follow(&code->name), pp_follow(&code->file), code->line,
                                    code->flags & PP_CODE_IN_SYSTEM_HEADER};
    for (const uint8_t *at = tables->sources; number; number--)
        source = read_location(code, &at);
    return source;
}

static struct scope find_scope(const struct tables *tables, uint32_t number) {
    struct scope scope = {0};
    const uint8_t *at = tables->scopes;
    for (uint32_t i = 1; i <= number; i++) {
        uint32_t distance = (uint32_t)read_number(&at);
        scope.is_inlined = distance != 0;
        scope.caller.scope = i - distance;
        scope.caller.line = read_difference(&at);
        scope.source = (uint32_t)read_number(&at);
    }
    return scope;
}

static struct place find_place(const uint8_t *at, const uint8_t *end, uint64_t offset) {
    struct place place = {0}, before = {0};
    while (at < end) {
        uint64_t row = read_number(&at);
        if (row / PP_ROW_STEPS > offset)
            break;
        offset -= row / PP_ROW_STEPS;

        struct place next = place;
        uint32_t step = row % PP_ROW_STEPS;
        if (step == PP_ROW_BACK) {
            next = before;
        } else if (step == PP_ROW_SCOPE) {
            next.scope = (uint32_t)read_number(&at);
            next.line = read_difference(&at);
        } else {
            next.line += step == PP_ROW_LINE ? read_difference(&at) : step;
        }
        before = place;
        place = next;
    }
    return place;
}

static size_t list_frames(const struct tables *tables, struct place place,
                          struct pp_source_line *lines, size_t room) {
    size_t depth = 1;
    for (struct scope scope = find_scope(tables, place.scope); scope.is_inlined; depth++)
        scope = find_scope(tables, scope.caller.scope);
    for (size_t i = depth; i--;) {
        struct scope scope = find_scope(tables, place.scope);
        if (i < room) {
            lines[i] = find_source(tables, scope.source);
            lines[i].line += place.line;
        }
        place = scope.caller;
    }
    return depth < room ? depth : room;
}

static size_t lines_of_instruction(const struct pp_code *code, uintptr_t instruction,
                                   struct pp_source_line *lines, size_t room) {
    struct tables tables = {.code = code};
    bool is_in_range = false;
    for (struct pp_item_reader item = pp_read_items(code); pp_next_item(&item);) {
        uint64_t offset = instruction - (uintptr_t)item.range;
        if (item.kind == PP_ITEM_SOURCES)
            tables.sources = item.table;
        else if (item.kind == PP_ITEM_SCOPES)
            tables.scopes = item.table;
        else if (item.kind == PP_ITEM_RANGE)
            is_in_range = offset < item.size;
        else if (item.kind == PP_ITEM_LINES && is_in_range)
            return list_frames(&tables, find_place(item.table, item.at, offset), lines, room);
    }
    return 0;
}

static size_t lines_of_call(const struct pp_code *code, uintptr_t call,
                            struct pp_source_line *lines, size_t room) {
    for (struct pp_item_reader item = pp_read_items(code); pp_next_item(&item);) {
        if (item.kind != PP_ITEM_CALL || (uintptr_t)item.address != call)
            continue;
        size_t count = 0;
        while (item.table < item.at && count < room)
            lines[count++] = read_location(code, &item.table);
        return count;
    }
    return 0;
}

size_t pp_lines_at(const struct pp_code *code, uintptr_t instruction, uintptr_t call,
                   struct pp_source_line *lines, size_t room) {
    return code->abi_version == 1 ? lines_of_call(code, call, lines, room)
                                  : lines_of_instruction(code, instruction, lines, room);
}
