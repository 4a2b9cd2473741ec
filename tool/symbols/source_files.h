/* The source files that DWARF refers to, spelt as the plugin would spell them. */
#ifndef SYMBOLS_SOURCE_FILES_H
#define SYMBOLS_SOURCE_FILES_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* `path` is from the line table of `unit`, or NULL. Both give "" for an unknown file. */
const char *source_file(Dwarf_Die *unit, const char *path);
/* `attribute` is DW_AT_decl_file or DW_AT_call_file. */
const char *source_file_of(Dwarf_Die *die, unsigned attribute);

/* DWARF does not mark system headers, so this goes by the path. */
bool is_system_header(const char *path);

#endif
