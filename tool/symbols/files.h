/* Finds the ELF file that a recording describes, and its debug information. A different build of it
   is never accepted. */
#ifndef SYMBOLS_FILES_H
#define SYMBOLS_FILES_H

#include "symbols/symbols.h"

#include <elfutils/libdwfl.h>
#include <gelf.h>

struct elf_file {
    Elf *elf; /* NULL if there is no such file */
    const char *path;
};

/* Sets `*failure` if it finds none. */
struct elf_file find_binary(const struct object_identity *identity, const char **failure);

/* The binary itself if it has DWARF, or else a separate file. `binary` may be none. */
struct elf_file find_debug_file(const struct object_identity *identity, struct elf_file binary);

/* NULL if the file has no DWARF, or if the part that dwz moved to another file cannot be found. */
Dwarf *open_dwarf(struct elf_file file);

/* A callback for libdwfl that stops it from looking for debug files, which unwinding does not need.
 */
int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                      const char *path, const char *link, GElf_Word checksum, char **found);

/* NULL if there is no such section, or if it has no contents. */
Elf_Scn *section_named(Elf *elf, const char *name);

#endif
