#include "symbols/units.h"

#include "symbols/dies.h"
#include "symbols/files.h"
#include "symbols/permanent_pool.h"

#include <dwarf.h>

struct units {
    struct list all;
    struct ranges by_code;
    size_t info_size; /* of .debug_info */
    bool is_scanned;
    struct ranges by_address; /* the addresses that scan_addresses found in each unit */
};

/* Linkers give discarded code the address 0 or 1. Returns the end of any such range. */
static uint64_t add_code(struct ranges *ranges, Dwarf_Die *die, const void *item) {
    Dwarf_Addr base, start, end, discarded_end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start > 1)
            ranges_add(ranges, start, end, item);
        else if (end > discarded_end)
            discarded_end = end;
    return discarded_end;
}

/* Clang writes no .debug_aranges, so each unit is asked for its own ranges. */
struct units *units_read(Dwarf *dwarf) {
    struct units *units = NEW_PERMANENT(struct units);
    units->all.pool = permanent_pool();
    Elf_Scn *info = dwarf ? section_named(dwarf_getelf(dwarf), ".debug_info") : NULL;
    Elf_Data *bytes = info ? elf_getdata(info, NULL) : NULL;
    units->info_size = bytes ? bytes->d_size : 0;
    Dwarf_Die die;
    uint8_t type;
    for (Dwarf_CU *cu = NULL; dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, &type, &die, NULL);) {
        if (type != DW_UT_compile && type != DW_UT_skeleton && type != DW_UT_partial)
            continue;
        struct unit *unit = NEW_PERMANENT(struct unit);
        unit->die = die;
        unit->discarded_end = add_code(&units->by_code, &unit->die, unit);
        list_add(&units->all, unit);
    }
    return units;
}

uint64_t variable_address(Dwarf_Die *variable) {
    Dwarf_Attribute location, indexed;
    Dwarf_Op *steps;
    size_t count;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count != 1)
        return 0;
    if (steps->atom == DW_OP_addr)
        return steps->number;
    Dwarf_Addr address;
    bool is_indexed = steps->atom == DW_OP_addrx || steps->atom == DW_OP_GNU_addr_index;
    return is_indexed && dwarf_getlocation_attr(&location, steps, &indexed) == 0 &&
                   dwarf_formaddr(&indexed, &address) == 0
               ? address
               : 0;
}

static Dwarf_Die *permanent_die(const Dwarf_Die *die) {
    return memcpy(NEW_PERMANENT(Dwarf_Die), die, sizeof *die);
}

static void index_variable(struct unit *unit, Dwarf_Die *variable) {
    uint64_t address = variable_address(variable);
    Dwarf_Die type;
    if (address && die_follow(variable, DW_AT_type, &type))
        ranges_add(&unit->variables, address, address + type_size(&type), permanent_die(variable));
}

static void index_children(struct unit *unit, Dwarf_Die *parent, int depth) {
    for (Dwarf_Die die = first_child(parent); die.addr; die = next_sibling(&die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable)
            index_variable(unit, &die);
        if (tag == DW_TAG_subprogram && die_has_code(&die)) {
            uint64_t end = add_code(&unit->functions, &die, permanent_die(&die));
            unit->discarded_end = end > unit->discarded_end ? end : unit->discarded_end;
        }
        if (tag != DW_TAG_inlined_subroutine && depth < DEEPEST_DIE)
            index_children(unit, &die, depth + 1);
    }
}

static struct unit *indexed(struct unit *unit) {
    if (unit->is_indexed)
        return unit;
    unit->is_indexed = true;
    if (dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &unit->contents, NULL, NULL, NULL) != 0 ||
        !unit->contents.addr)
        unit->contents = unit->die;
    index_children(unit, &unit->contents, 0);
    return unit;
}

Dwarf_Die *units_function_at(struct units *units, uint64_t address, struct unit **unit) {
    struct list covering = ranges_at(&units->by_code, address);
    LIST_EACH (struct unit, candidate, &covering) {
        struct list functions = ranges_at(&indexed(candidate)->functions, address);
        *unit = candidate;
        if (functions.count)
            return functions.items[0];
    }
    return NULL;
}

/* Searches a unit's raw bytes for locations that are a single DW_OP_addr, which is many times
   quicker than parsing every entry. A false match only costs time. Returns false for a unit that
   keeps its addresses in another section. */
static bool scan_addresses(struct units *units, struct unit *unit) {
    Dwarf_Off offset = dwarf_dieoffset(&unit->die), next;
    uint8_t address_size;
    if (dwarf_hasattr(&unit->die, DW_AT_addr_base) ||
        dwarf_hasattr(&unit->die, DW_AT_GNU_addr_base) ||
        dwarf_nextcu(dwarf_cu_getdwarf(unit->die.cu), offset - dwarf_cuoffset(&unit->die), &next,
                     NULL, NULL, &address_size, NULL) != 0)
        return false;
    uint64_t address;
    if (address_size != sizeof address || next <= offset || next > units->info_size)
        return false;
    const uint8_t start[] = {1 + sizeof address, DW_OP_addr};
    const uint8_t *at = unit->die.addr, *end = at + (next - offset);
    for (; (at = memmem(at, end - at, start, sizeof start)); at++) {
        if ((size_t)(end - at) < sizeof start + sizeof address)
            break;
        memcpy(&address, at + sizeof start, sizeof address);
        ranges_add(&units->by_address, address, address + 1, unit);
    }
    return true;
}

static bool may_hold(const struct unit *unit, const struct list *candidates) {
    LIST_EACH (const struct unit, other, candidates)
        if (other == unit)
            return true;
    return !unit->is_scanned;
}

/* DWARF has no index of variables by address, so the units that may hold this one are read in
   turn. */
Dwarf_Die *units_variable_at(struct units *units, uint64_t address, uint64_t start) {
    if (start && !units->is_scanned) {
        LIST_EACH (struct unit, unit, &units->all)
            unit->is_scanned = scan_addresses(units, unit);
        units->is_scanned = true;
    }
    struct list candidates = ranges_at(&units->by_address, start);
    LIST_EACH (struct unit, unit, &units->all) {
        if (start && !may_hold(unit, &candidates))
            continue;
        struct list variables = ranges_at(&indexed(unit)->variables, address);
        if (variables.count)
            return variables.items[0];
    }
    return NULL;
}
