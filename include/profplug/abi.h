/* What the plugin leaves in a program, and what the runtime expects to find there.

   Each function has room for its probes, and is described by a record in the section .profplug.
   One record covers a run of functions in one section of code. That code refers to the record, so
   linkers keep or drop the two together. Each module has one pp_bootstrap, which a constructor
   hands to the runtime.

   One module may hold records of both versions. Version 1 is described at the end. */
#ifndef PROFPLUG_ABI_H
#define PROFPLUG_ABI_H

#include <stddef.h>
#include <stdint.h>

#define PP_ABI_VERSION 2
#define PP_RUNTIME_NAME "libprofplug.so.0"
#define PP_REGISTER_NAME "profplug_register"
/* A rewritten call of NAME calls this prefix and NAME: a weak, hidden jump to the real function. */
#define PP_STUB_PREFIX "__profplug_"

/* The distance from the field itself to what it refers to, so that loading relocates nothing. */
typedef int32_t pp_relative;

enum { PP_CODE_MAGIC = 0x67756c70 };

/* A record is this header, its functions, its sources, padding to 4 bytes, and `size` again. No
   symbol marks the ends of the section, so the runtime walks both ways from the bootstrap's own
   record, which has no functions. Later versions keep the fields up to `file` and the end. */
struct pp_code_record {
    uint32_t magic, size;
    uint16_t abi_version;
    uint8_t room; /* the bytes that each probe has */
    uint8_t function_count;
    pp_relative file;
    uint32_t functions_size;
};

/* Below, a "number" is ULEB128 and a "difference" is SLEB128. A "text" or an "address" is an
   unaligned pp_relative. Texts are in a section whose equal strings the linker merges. A "table" is
   a number that counts its bytes, and then those bytes.

   A location is a byte of these flags, the texts that they announce, and a line number. */
enum pp_location_flag {
    PP_LOCATION_IN_SYSTEM_HEADER = 1,
    PP_LOCATION_HAS_FUNCTION = 2, /* else it is in the function being described */
    PP_LOCATION_HAS_FILE = 4,     /* else the file is the record's, or the previous source's */
    /* Only where a function is defined: */
    PP_LOCATION_IS_PART = 8,          /* GCC split it off the function of the same name */
    PP_LOCATION_HAS_SOURCE_NAME = 16, /* two texts follow the line: a C++ scope and a name in it */
};

/* A function is a table that holds the location of its definition, a table of scopes, and items.

   A source is a location that lines are counted from. There is one for each inlined function, which
   all the functions of the record share. A scope is one inlined call, and has three operands: how
   many scopes back its caller is, the difference of the calling line from the caller's source, and
   the number of its own source. With 0 for its caller, it is a part of the function itself that
   stands in another file. Sources and scopes are numbered from 1. Number 0 is the function.

   An item is the number ADVANCE * PP_ITEM_KINDS + KIND - 1, and the operands of that kind. A call
   or a probe lies ADVANCE bytes after the one before, or after the start of the range. */
enum pp_item {
    PP_ITEM_RANGE = 1, /* the code or its cold half: an address, a length, and a table of rows */
    PP_ITEM_VARIABLE,  /* the address of a pp_lock_variable that the function mentions */
    /* A call's return address, or a tail call's jump. It has a byte of pp_call_flag, and if it
       names a lock, the lock's text and the file text and line number of its declaration. */
    PP_ITEM_CALL,

    /* Room for a probe. These have no operands. */
    PP_ITEM_ENTER,
    PP_ITEM_EXIT,      /* before a return; in version 1 also before some tail calls */
    PP_ITEM_TAIL,      /* before a tail call's jump */
    PP_ITEM_PART_TAIL, /* the same, to the function's own split-off part */
    PP_ITEM_RESYNC,    /* where control arrives from other frames without a plain return */
    PP_ITEM_KINDS = PP_ITEM_RESYNC,
};

/* A row is the number ADVANCE * PP_ROW_STEPS + STEP, and the step's operands. It gives the scope
   and line of the code that starts ADVANCE bytes after the previous row. Before the first row, they
   are scope 0 and the line of the definition. Most rows take one byte. */
enum pp_row_step {
    PP_ROW_BACK,             /* to the place before the present one */
    PP_ROW_LAST_FORWARD = 2, /* steps 1 and 2 go forward by so many lines */
    PP_ROW_LINE,             /* the difference from the present line */
    PP_ROW_NEXT_SCOPE,       /* to the scope after the highest so far, at its source's own line */
    PP_ROW_SCOPE,            /* a scope's number, and the line's difference from its source */
    PP_ROW_STEPS,
};

enum pp_call_flag {
    PP_CALL_NAMES_LOCK = 1,
    PP_CALL_PASSES_LOCK_ON = 2, /* the lock came from the caller, whose name for it is better */
    PP_CALL_ENDS_AT_CALLER = 4, /* a declared function's hook: the path leaves this frame out */
};

/* A probe's room on x86-64 is one 5-byte no-op. Before a plain return it is `ret` and four traps,
   which cost nothing to run. On AArch64 it is one no-op. */
enum { PP_X86_ROOM = 5, PP_ARM_ROOM = 4 };
enum { PP_X86_RET = 0xc3, PP_X86_TRAP = 0xcc };
#define PP_ARM_NOP 0xd503201fU

enum { PP_LOCK_DIMENSIONS = 3 };

/* A lock, or an array of them, within a variable. Each dimension has a [] in the name. */
struct pp_lock_member {
    uint64_t offset;
    pp_relative name;
    uint32_t dimension_count;
    struct pp_dimension {
        uint64_t stride, count;
    } dimensions[PP_LOCK_DIMENSIONS];
};

struct pp_lock_variable {
    const char *address;
    pp_relative file;
    uint32_t line;
    uint32_t is_defined_here; /* else the file and line are those of an extern declaration */
    uint32_t member_count;    /* so many pp_lock_member follow */
};

struct pp_bootstrap {
    /* First, for profplug.h to find. The runtime sets it; it is null while dormant. */
    const struct profplug_api *api;
    uint64_t abi_version;
    const struct pp_code_record *anchor;
    /* The fields above keep their places in every version. */

    const char *runtime_path;
    /* Weak references: any may be null. */
    void (*linked_register)(struct pp_bootstrap *);
    char *(*secure_getenv)(const char *);
    char *(*getenv)(const char *);
    void *(*dlsym)(void *, const char *);
    int *(*errno_location)(void);
    ptrdiff_t (*write)(int, const void *, size_t);
};

/* In version 1 a record describes one function. Each item is a byte of pp_item, and 0 ends them.
   - A range has no rows. A call or a probe has a number: its offset from the start of the range.
   - Every call is listed, and ends in a count of locations and those locations, outermost first.
   - A probe ends in a byte that gives the size of its room. On x86-64 that may be more than 5: the
     room then starts with `ret`, or with one no-op of up to 15 bytes. */
struct pp_v1_code_record {
    uint32_t magic, size;
    uint16_t abi_version;
    uint16_t flags;
    pp_relative file, name; /* the bootstrap's own record has an empty name */
    uint32_t line, padding;
};

enum { PP_V1_IN_SYSTEM_HEADER = 1, PP_V1_IS_PART = 4 };

#endif
