/* Names for code and variables that the plugin did not describe, from symbols and DWARF. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* An ELF file as a recording describes it. */
struct object_identity {
    const char *path;
    const uint8_t *build_id;
    size_t build_id_size;
    uint64_t file_size; /* with `modified_ns`, for a file that has no build id */
    int64_t modified_ns;
    bool is_program, is_vdso;
    pid_t live_pid; /* a running process that has it loaded, perhaps in another root; or 0 */
};

/* No text is NULL. */
struct symbol_frame {
    const char *symbol;       /* mangled, without GCC's clone suffixes; "" if unknown */
    const char *file;         /* of the line; "" if unknown */
    const char *defined_file; /* likewise */
    uint32_t line, defined_line;
    bool in_system_header;
    bool is_part; /* GCC split it off the function of the same name */
};

struct symbol_variable {
    const char *name; /* as "shards[].lock", demangled; "" if unknown */
    const char *file; /* of its declaration; "" if unknown */
    uint32_t line;
    uint32_t indices[3]; /* that fill in the name's [] */
};

/* Turns "shards[].lock" into "shards[3].lock", in `buffer`. A name that would not fit is returned
   unchanged. */
enum { LONGEST_INDEXED_NAME = 1024 };
const char *name_with_indices(const char *name, const uint32_t indices[3],
                              char buffer[LONGEST_INDEXED_NAME]);

/* The same file gives the same result, which lasts as long as the command. Never NULL. */
struct symbols *symbols_open(const struct object_identity *identity);

/* Why the file gives no names, as "has changed since it was recorded"; NULL if it does. */
const char *symbols_failure(const struct symbols *symbols);

/* The struct symbol_frames at an address of the file: its function, then those inlined there.
   Empty if no function is known to cover it. */
struct list symbols_frames_at(struct symbols *symbols, uint64_t address);

/* The lock or other variable that starts at an address of the file. */
struct symbol_variable symbols_variable_at(struct symbols *symbols, uint64_t address);

#endif
