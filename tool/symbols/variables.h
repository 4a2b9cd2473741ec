/* Names for static locks. They follow plugin/lock_variables.cc, so that both builds agree. */
#ifndef SYMBOLS_VARIABLES_H
#define SYMBOLS_VARIABLES_H

#include "symbols/symbol_table.h"
#include "symbols/symbols.h"
#include "symbols/units.h"

struct symbol_variable variable_from_dwarf(Dwarf_Die *variable, uint64_t address);
struct symbol_variable variable_from_symbol(const struct elf_symbol *symbol, uint64_t address);

#endif
