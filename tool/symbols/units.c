#include "symbols/units.h"

#include "symbols/dies.h"
#include "symbols/memory.h"

#include <dwarf.h>

struct units {
    struct list all;
    struct ranges by_code;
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
    struct units *units = NEW_LASTING(struct units);
    units->all.pool = lasting_pool();
    Dwarf_Die die;
    uint8_t type;
    for (Dwarf_CU *cu = NULL; dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, &type, &die, NULL);) {
        if (type != DW_UT_compile && type != DW_UT_skeleton && type != DW_UT_partial)
            continue;
        struct unit *unit = NEW_LASTING(struct unit);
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

static Dwarf_Die *lasting_die(const Dwarf_Die *die) {
    return memcpy(NEW_LASTING(Dwarf_Die), die, sizeof *die);
}

static void index_variable(struct unit *unit, Dwarf_Die *variable) {
    uint64_t address = variable_address(variable);
    Dwarf_Die type;
    if (address && die_follow(variable, DW_AT_type, &type))
        ranges_add(&unit->variables, address, address + type_size(&type), lasting_die(variable));
}

static void index_children(struct unit *unit, Dwarf_Die *parent, int depth) {
    for (Dwarf_Die die = first_child(parent); die.addr; die = next_sibling(&die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable)
            index_variable(unit, &die);
        if (tag == DW_TAG_subprogram && die_has_code(&die)) {
            uint64_t end = add_code(&unit->functions, &die, lasting_die(&die));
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

/* Nothing says which unit holds a variable, so they are read until one does. */
Dwarf_Die *units_variable_at(struct units *units, uint64_t address) {
    LIST_EACH (struct unit, unit, &units->all) {
        struct list variables = ranges_at(&indexed(unit)->variables, address);
        if (variables.count)
            return variables.items[0];
    }
    return NULL;
}
