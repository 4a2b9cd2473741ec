/* Binaries, as a recording would describe them and as binutils see them. */
#ifndef TESTSUITE_SYMBOLS_BINARIES_H
#define TESTSUITE_SYMBOLS_BINARIES_H

#include "support/support.h"
#include "symbols/symbols.h"

/* `command` is a compiler with its flags, and `source` lies in programs/symbols. */
void compile(const char *output, const char *source, const char *command);

/* In hexadecimal; "" if it has none. */
char *build_id_of(const char *path);
struct object_identity *identity_of(const char *path);
/* Of the first symbol that nm lists under this name, or that of one of its clones. */
uint64_t address_of(const char *path, const char *symbol);

/* As "outer:12;inlined:5". */
char *frames_text(struct symbols *symbols, uint64_t address);

#endif
