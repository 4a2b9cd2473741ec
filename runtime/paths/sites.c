#include "paths/sites.h"

#include "base/recording.h"
#include "base/text.h"
#include "code/lines.h"

enum { MOST_LOCATIONS = 32 };

static PP_PER_RECORDING struct pp_map sites, routines, instructions_by_site;
static PP_PER_RECORDING struct pp_instruction gap;

/* These are too large for a small stack; the critical section guards them. */
static struct pp_source_line lines[MOST_LOCATIONS];
static union {
    struct pp_site site;
    char room[sizeof(struct pp_site) + MOST_LOCATIONS * sizeof(struct pp_location)];
} draft;

static struct pp_location location_of(struct pp_source_line line) {
    return (struct pp_location){pp_intern(line.name), pp_intern(line.file), line.line,
                                line.in_system_header ? PP_IN_SYSTEM_HEADER : 0};
}

/* The address of the function's tail call, or 0 if it has none or several. */
static uintptr_t only_tail_call(const struct pp_code *code) {
    uintptr_t jump = 0;
    unsigned count = 0;
    for (struct pp_item_reader item = pp_read_items(code); pp_next_item(&item);) {
        if (item.kind == PP_ITEM_TAIL || item.kind == PP_ITEM_PART_TAIL) {
            jump = (uintptr_t)item.address + item.size;
            count++;
        }
    }
    return count == 1 ? jump : 0;
}

static void describe_lock_of_call(const struct pp_code *code, uintptr_t call) {
    struct pp_item_reader item = pp_read_items(code);
    while (item.kind != PP_ITEM_CALL || (uintptr_t)item.address != call)
        if (!pp_next_item(&item))
            return;
    if (item.lock.name) {
        draft.site.lock_name = pp_intern(item.lock.name);
        draft.site.lock_file = pp_intern(item.lock.file);
        draft.site.lock_line = item.lock.line;
    }
    draft.site.flags |= item.call_flags & PP_CALL_PASSES_LOCK_ON ? PP_SITE_PASSES_LOCK_ON : 0;
    draft.site.flags |= item.call_flags & PP_CALL_ENDS_AT_CALLER ? PP_SITE_ENDS_AT_CALLER : 0;
}

/* Fills in the draft site from the plugin's records. Returns a key for its routine: the function
   together with those inlined at the instruction. */
static uint64_t describe_from_records(const struct pp_instruction *instruction) {
    const struct pp_code *code = pp_code_of(instruction->function);
    struct pp_site *site = &draft.site;
    struct pp_definition definition = pp_definition_of(code);
    site->definition = location_of(definition.location);
    site->flags |= definition.is_part ? PP_SITE_IS_PART : 0;

    uintptr_t address =
        instruction->kind == PP_TAIL_CALLER ? only_tail_call(code) : instruction->address;
    uintptr_t call = instruction->kind == PP_INTERRUPTED_AT ? 0 : address;
    if (call)
        describe_lock_of_call(code, call);
    if (address)
        site->location_count = (uint32_t)pp_lines_at(
            code, address - (instruction->kind == PP_RETURN_ADDRESS), call, lines, MOST_LOCATIONS);
    uint64_t routine = pp_key(definition.is_part, site->definition.function, site->definition.file);
    for (uint32_t i = 0; i < site->location_count; i++) {
        site->locations[i] = location_of(lines[i]);
        routine = i ? pp_hash_number(routine, site->locations[i].function) : routine;
    }
    /* All the instructions of one line are one site. */
    site->offset = site->location_count ? 0 : instruction->offset;
    return routine;
}

/* Routines are numbered above all probed functions, so that the two are never confused. They can
   meet in one tree: a path of probed functions may start with a gap, which is a routine. */
static uint32_t number_of_routine(uint64_t key) {
    void *number = pp_map_get(&routines, key);
    if (!number && pp_map_reserve(&routines))
        number = pp_map_put(&routines, key,
                            (void *)(uintptr_t)(PP_FRAME_FUNCTION + 1 + routines.table->count));
    return (uint32_t)(uintptr_t)number;
}

static pp_ref make_site(const struct pp_instruction *instruction) {
    struct pp_site *site = &draft.site;
    pp_zero(site, sizeof *site);
    site->record.type = PP_SITE;
    site->flags = instruction->marker;
    uint64_t routine = instruction->marker;
    if (!instruction->marker) {
        site->object = instruction->object;
        site->offset = instruction->offset;
        site->flags = instruction->kind == PP_TAIL_CALLER ? PP_SITE_RESTORED : 0;
        routine = instruction->function
                      ? describe_from_records(instruction)
                      : (instruction->entry ? instruction->entry : instruction->address);
    }
    site->routine = number_of_routine(pp_hash_number(routine, site->object));
    size_t size =
        offsetof(struct pp_site, locations) + site->location_count * sizeof *site->locations;
    return pp_ref_of(
        pp_add_record(&sites, pp_hash_words(0, site, size), &site->record, size, size));
}

pp_ref pp_add_site(struct pp_instruction *instruction) {
    if (pp_recording_is_full())
        return 0;
    pp_enter_critical();
    pp_ref site = make_site(instruction);
    pp_publish(&instruction->site, site);
    if (site)
        pp_map_put(&instructions_by_site, site, instruction);
    pp_leave_critical();
    return site;
}

pp_ref pp_site_at(uintptr_t address, enum pp_address_kind kind) {
    struct pp_code_cursor cursor;
    cursor.known = NULL;
    struct pp_instruction *instruction = pp_instruction_at(&cursor, address, kind);
    return instruction ? pp_site_of(instruction) : 0;
}

const struct pp_instruction *pp_instruction_of(pp_ref site) {
    return site ? pp_map_get(&instructions_by_site, site) : NULL;
}

pp_ref pp_gap_site(void) {
    gap.marker = PP_SITE_GAP;
    return pp_site_of(&gap);
}
