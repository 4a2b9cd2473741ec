/* An object's ELF symbols, by address. All zeros is an empty table. */
#ifndef SYMBOLS_SYMBOL_TABLE_H
#define SYMBOLS_SYMBOL_TABLE_H

#include "symbols/ranges.h"

#include <gelf.h>
#include <stdbool.h>

struct elf_symbol {
    const char *name; /* as in the file, where a version may follow an @ */
    uint64_t start;
    bool is_exported; /* new programs can link to it */
    bool is_weak, is_stub;
};

struct symbol_table {
    struct ranges functions, variables;
};

/* Adds a file's .symtab, .dynsym and PLT stubs. */
void symbol_table_add(struct symbol_table *table, Elf *elf);

/* Of the symbols that cover an address, returns the one that a programmer would know: exported, and
   with the fewest underscores. `favourite` breaks a tie. Returns NULL if there is none. */
const struct elf_symbol *symbol_at(struct ranges *symbols, uint64_t address, const char *favourite);

/* A copy of a symbol with no version, and none of the marks of a clone or an internal alias. */
char *plain_symbol(const char *symbol);

#endif
