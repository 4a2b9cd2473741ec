/* An index of DWARF by address. A compilation unit is read only when a lookup needs it. */
#ifndef SYMBOLS_UNITS_H
#define SYMBOLS_UNITS_H

#include "symbols/ranges.h"

#include <elfutils/libdw.h>
#include <stdbool.h>

struct unit {
    Dwarf_Die die;      /* has the line table */
    Dwarf_Die contents; /* the same, unless -gsplit-dwarf put them in another file */
    bool is_indexed, is_scanned;
    struct ranges functions, variables; /* of Dwarf_Die */
    /* The lines of code that the linker discarded lie from 0 to here, mixed with any real ones. */
    uint64_t discarded_end;
};

/* `dwarf` may be NULL. */
struct units *units_read(Dwarf *dwarf);

/* Each gives NULL if nothing covers the address. `*unit` may be set even so, as for assembly. */
Dwarf_Die *units_function_at(struct units *units, uint64_t address, struct unit **unit);
/* `start` is where the symbol table says that the variable starts, or 0. */
Dwarf_Die *units_variable_at(struct units *units, uint64_t address, uint64_t start);

/* The address of a variable that has just one, or 0. */
uint64_t variable_address(Dwarf_Die *variable);

#endif
