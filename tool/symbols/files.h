/* Finds the very ELF file that a recording describes, and its debug information. */
#ifndef SYMBOLS_FILES_H
#define SYMBOLS_FILES_H

#include "symbols/symbols.h"

#include <elfutils/libdw.h>
#include <gelf.h>

struct elf_file {
    Elf *elf; /* NULL if there is no such file */
    const char *path;
};

/* Sets `*fault` if it finds none. */
struct elf_file find_binary(const struct object_identity *identity, const char **fault);

/* The binary itself if it has DWARF, or else a separate file. `binary` may be none. */
struct elf_file find_debug_file(const struct object_identity *identity, struct elf_file binary);

/* NULL if the file has no DWARF, or if the part that dwz moved to another file cannot be found. */
Dwarf *open_dwarf(struct elf_file file);

/* NULL if there is no such section, or if it has no contents. */
Elf_Scn *section_named(Elf *elf, const char *name);

#endif
