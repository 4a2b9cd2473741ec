#include "code/lines.h"

/* The line is a difference from the line of the scope's source, modulo 2^32. */
struct place {
    uint32_t scope, line;
};

struct scope {
    bool is_inlined;
    struct place caller;
    uint32_t source;
};

static uint32_t take_difference(struct pp_bytes *bytes) {
    return (uint32_t)pp_take_leb128(bytes, true);
}

static struct pp_source_line find_source(const struct pp_code *code, uint32_t number) {
    const struct pp_code_record *record = code->record;
    struct pp_bytes sources = {(const uint8_t *)(record + 1) + record->functions_size,
                               (const uint8_t *)record + record->size, false};
    struct pp_source_line own = pp_definition_of(code).location;
    struct pp_source_line source = {.file = pp_follow(&record->file)};
    for (uint32_t i = 0; i < number; i++) {
        source.name = own.name;
        pp_take_location(&sources, &source);
    }
    return number ? source : own;
}

static struct scope find_scope(struct pp_bytes scopes, uint32_t number) {
    struct scope scope = {0};
    for (uint32_t i = 1; i <= number; i++) {
        uint32_t distance = (uint32_t)pp_take_uleb128(&scopes);
        scope.is_inlined = distance != 0;
        scope.caller.scope = i - distance;
        scope.caller.line = take_difference(&scopes);
        scope.source = (uint32_t)pp_take_uleb128(&scopes);
    }
    return scope;
}

static struct place find_place(struct pp_bytes rows, uint64_t offset) {
    struct place place = {0}, before = {0};
    uint32_t highest_scope = 0;
    while (pp_has_bytes(&rows)) {
        uint64_t row = pp_take_uleb128(&rows);
        if (row / PP_ROW_STEPS > offset)
            break;
        offset -= row / PP_ROW_STEPS;

        struct place next = place;
        uint32_t step = row % PP_ROW_STEPS;
        if (step == PP_ROW_BACK) {
            next = before;
        } else if (step == PP_ROW_NEXT_SCOPE) {
            next = (struct place){highest_scope + 1, 0};
        } else if (step == PP_ROW_SCOPE) {
            next.scope = (uint32_t)pp_take_uleb128(&rows);
            next.line = take_difference(&rows);
        } else {
            next.line += step == PP_ROW_LINE ? take_difference(&rows) : step;
        }
        before = place;
        place = next;
        highest_scope = place.scope > highest_scope ? place.scope : highest_scope;
    }
    return place;
}

static size_t list_frames(const struct pp_code *code, struct place place,
                          struct pp_source_line *lines, size_t room) {
    struct pp_bytes scopes = pp_scopes_of(code);
    size_t depth = 1;
    for (struct scope scope = find_scope(scopes, place.scope); scope.is_inlined; depth++)
        scope = find_scope(scopes, scope.caller.scope);
    for (size_t i = depth; i--;) {
        struct scope scope = find_scope(scopes, place.scope);
        if (i < room) {
            lines[i] = find_source(code, scope.source);
            lines[i].line += place.line;
        }
        place = scope.caller;
    }
    return depth < room ? depth : room;
}

static size_t list_frames_of_version_1(const struct pp_code *code, struct pp_bytes locations,
                                       struct pp_source_line *lines, size_t room) {
    size_t count = 0;
    for (; pp_has_bytes(&locations) && count < room; count++) {
        lines[count] = pp_definition_of(code).location;
        pp_take_location(&locations, &lines[count]);
    }
    return count;
}

size_t pp_lines_at(const struct pp_code *code, uintptr_t instruction, uintptr_t call,
                   struct pp_source_line *lines, size_t room) {
    bool has_rows = code->record->abi_version > 1;
    for (struct pp_item_reader item = pp_read_items(code); pp_next_item(&item);) {
        uint64_t offset = instruction - (uintptr_t)item.address;
        if (has_rows && item.kind == PP_ITEM_RANGE && offset < item.size)
            return list_frames(code, find_place(item.lines, offset), lines, room);
        if (!has_rows && item.kind == PP_ITEM_CALL && (uintptr_t)item.address == call)
            return list_frames_of_version_1(code, item.lines, lines, room);
    }
    return 0;
}
